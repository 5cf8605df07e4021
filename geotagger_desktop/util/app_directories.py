"""The directories of the application's own files."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs

APPLICATION_NAME = "geotagger-desktop"


@dataclass(frozen=True, slots=True)
class AppDirectories:
    data: Path
    """The user store and installed packs."""
    cache: Path
    """The catalog, feature vectors, thumbnails and the log. All of it can be deleted."""
    models: Path
    """The downloaded encoder."""

    @classmethod
    def from_environment(cls) -> Self:
        """Return the platform's defaults, unless `GEOTAGGER_HOME` or `GEOTAGGER_MODELS` overrides them."""
        defaults = platformdirs.PlatformDirs(APPLICATION_NAME, appauthor=False)
        models = Path(os.environ.get("GEOTAGGER_MODELS") or defaults.user_cache_path / "models").absolute()
        if home := os.environ.get("GEOTAGGER_HOME"):
            return cls(Path(home, "data").absolute(), Path(home, "cache").absolute(), models)
        return cls(defaults.user_data_path, defaults.user_cache_path, models)

    @property
    def packs(self) -> Path:
        return self.data / "packs"

    @property
    def log_file(self) -> Path:
        return self.cache / "logs" / "geotagger.log"
