import numpy as np

W1 = np.array([[1, 1], [1, 1]])
b1 = np.array([0, -1])
W2 = np.array([[1, -1]])
b2 = 0
