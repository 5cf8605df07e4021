"""The resources that all services share."""

__lazy_modules__ = [
    "geotagger_desktop.catalog.database",
    "geotagger_desktop.packs.registry",
    "geotagger_desktop.packs.user_index",
    "geotagger_desktop.packs.world",
    "geotagger_desktop.services.indexing",
    "geotagger_desktop.services.reverse_geocode_cache",
    "geotagger_desktop.services.working_copy",
    "geotagger_desktop.userdata.database",
    "geotagger_desktop.util.process_pool",
]

import os
from functools import cached_property
from typing import Self

from geotagger_desktop.catalog.database import CatalogDatabase
from geotagger_desktop.packs.registry import PackRegistry
from geotagger_desktop.packs.user_index import UserReferenceIndex
from geotagger_desktop.packs.world import WorldPack, open_world_pack
from geotagger_desktop.services.indexing import IndexingService
from geotagger_desktop.services.reverse_geocode_cache import ReverseGeocodeCache
from geotagger_desktop.services.working_copy import WorkingCopy
from geotagger_desktop.userdata.database import UserStore
from geotagger_desktop.util.app_directories import AppDirectories
from geotagger_desktop.util.process_pool import ProcessPool


class ServiceContext:
    """One user's stores, packs and worker processes. Each is imported and opened on first use."""

    def __init__(self, directories: AppDirectories, *, offline: bool = False) -> None:
        self.directories = directories
        self.offline = offline

    @classmethod
    def from_environment(cls, *, offline: bool = False) -> Self:
        hub_offline = os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE")
        return cls(AppDirectories.from_environment(), offline=offline or hub_offline)

    @cached_property
    def store(self) -> UserStore:
        return UserStore(self.directories.data)

    @cached_property
    def catalog(self) -> CatalogDatabase:
        return CatalogDatabase(self.directories.cache)

    @cached_property
    def indexing(self) -> IndexingService:
        return IndexingService(self)

    @cached_property
    def working_copy(self) -> WorkingCopy:
        return WorkingCopy(self)

    @cached_property
    def geocode_cache(self) -> ReverseGeocodeCache:
        return ReverseGeocodeCache(self)

    @cached_property
    def world(self) -> WorldPack:
        return open_world_pack()

    @cached_property
    def pack_registry(self) -> PackRegistry:
        return PackRegistry(self.directories.packs)

    @cached_property
    def user_references(self) -> UserReferenceIndex:
        return UserReferenceIndex(self.directories.cache / "my-photos")

    @cached_property
    def decoder_pool(self) -> ProcessPool:
        return ProcessPool()

    def warm_up_decoders(self) -> None:
        self.decoder_pool.prepare("geotagger_desktop.features.thumbnails")

    def close(self) -> None:
        if "decoder_pool" in self.__dict__:
            self.decoder_pool.close()
        if "catalog" in self.__dict__:
            self.catalog.close()
        if "store" in self.__dict__:
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
