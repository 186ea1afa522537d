import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which the repository does not hold."""
    folder = os.environ.get("PLAINBAYES_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set PLAINBAYES_DATA to the folder of public data sets")
    return Path(folder)
