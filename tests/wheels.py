"""A package index of small wheels, in a folder."""

import zipfile


class Index:
    def __init__(self, folder, monkeypatch):
        """pip then finds nothing else."""
        self.folder = folder
        folder.mkdir()
        monkeypatch.setenv("PIP_NO_INDEX", "1")
        monkeypatch.setenv("PIP_FIND_LINKS", str(folder))

    def publish(self, name, version, code="", requires=()):
        records = f"{name}-{version}.dist-info"
        metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"]
        files = {
            f"{name}/__init__.py": f"VERSION = {version!r}\n{code}",
            f"{name}/only_in_{version[0]}.py": "",
            f"{records}/METADATA": "\n".join([*metadata, *(f"Requires-Dist: {each}" for each in requires)]),
            f"{records}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        files[f"{records}/RECORD"] = "".join(f"{each},,\n" for each in (*files, f"{records}/RECORD"))
        with zipfile.ZipFile(self.folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            for path, text in files.items():
                wheel.writestr(path, text)
