from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def references():
    """Vectors by descriptor name, one row per seed, as scripts/features/references.py wrote them."""
    return dict(np.load(Path(__file__).with_name("references.npz")))
