import gc

import pytest

import uatproof as up
from uatproof.garbage import uncollected


@pytest.mark.parametrize("enabled", [True, False])
def test_the_collector_is_left_as_it_was_found(enabled):
    gc.enable() if enabled else gc.disable()
    try:
        first, second = uncollected(), uncollected()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert not gc.isenabled()
        second.__exit__(None, None, None)
        with pytest.raises(up.InputError):
            up.build("parity", 0)
        assert up.build("parity", 2)
        assert gc.isenabled() == enabled
    finally:
        gc.enable()
