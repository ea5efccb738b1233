"""Trained models in and out: ONNX, torch, scikit-learn and bare weights. Each library is imported only when used."""
