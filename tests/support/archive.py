"""Sources and their outputs, in folders or in a bucket, for tests that hold for both."""

import json
import shutil
import zlib

from unabridged.store.bucket import Bucket


class Folder:
    def __init__(self, path):
        self.path, self.location = path, str(path)

    def put(self, name, data):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(data.encode() if isinstance(data, str) else data)

    def get(self, name):
        return (self.path / name).read_bytes()

    def delete(self, name):
        (self.path / name).unlink()

    def empty(self):
        shutil.rmtree(self.path)
        self.path.mkdir()

    def names(self):
        return sorted(str(path.relative_to(self.path)) for path in self.path.rglob("*") if path.is_file())

    def contents(self):
        return {name: self.get(name) for name in self.names()}

    def rows(self, field):
        rows = [json.loads(line) for line in self.get("manifest.jsonl").splitlines()]
        assert len({row["path"] for row in rows}) == len(rows)
        return {row["path"]: row[field] for row in rows}


class Prefix(Folder):
    def __init__(self, bucket, prefix):
        self._bucket, self._prefix, self.location = Bucket(bucket), f"{prefix}/", f"s3://{bucket}/{prefix}"

    def put(self, name, data):
        self._bucket.put(self._prefix + name, data.encode() if isinstance(data, str) else data)

    def get(self, name):
        return b"".join(self._bucket.stream(self._prefix + name))

    def delete(self, name):
        self._bucket.delete(self._prefix + name)

    def empty(self):
        for name in self.names():
            self.delete(name)

    def names(self):
        return sorted(blob.key.removeprefix(self._prefix) for blob in self._bucket.list(self._prefix, recursive=True))


class Archive:
    def __init__(self, rig, bucket=None):
        self.rig, self._bucket = rig, bucket
        self.sources, self.out = self.place("in"), self.place("out")

    def place(self, name):
        return Prefix(self._bucket, name) if self._bucket else Folder(self.rig.folder / name)

    async def sync(self, *flags, **settings):
        return await self.rig.command("extract", self.sources.location, "-o", self.out.location, *flags, **settings)

    async def extract(self, name, *flags, **settings):
        source = f"{self.sources.location}/{name}"
        return await self.rig.command("extract", source, "-o", self.out.location, *flags, **settings)


def holding(word, *places):
    """The files under these folders, or the blobs of these stores, that have the word, compressed or not."""

    def has(data):
        try:
            return word.encode() in zlib.decompress(data)
        except zlib.error:
            return word.encode() in data

    found = []
    for place in places:
        if hasattr(place, "blobs"):
            keys = [blob.key for blob in place.blobs.walk(place.tenant)]
            found += [key for key in keys if has(place.blobs.get(key))]
        else:
            found += [str(path) for path in place.rglob("*") if path.is_file() and has(path.read_bytes())]
    return found
