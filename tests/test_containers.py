"""The files in docker/ keep up with the commands that they run."""

import re
import tomllib
from pathlib import Path

import yaml

from botjudge.cli.server.serving import serve

ROOT = Path(__file__).parents[1]
DOCKER = ROOT / "docker"
SERVICES = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]


def test_compose_passes_on_every_variable_of_the_server():
    variables = {option.envvar for option in serve.params if option.envvar}
    # The image sets the first. The second is for local workers, and this server has none.
    assert variables - {"JUDGE_DATA", "JUDGE_MEMORY"} == SERVICES["server"]["environment"].keys()


def test_workers_in_compose_get_the_servers_libraries_and_not_its_database():
    [mount] = SERVICES["worker"]["volumes"]
    assert SERVICES["server"]["volumes"] == [f"{mount['source']}:/data"]
    assert (mount["volume"]["subpath"], mount["read_only"]) == ("libraries", True)
    assert SERVICES["worker"]["environment"]["JUDGE_LIBRARIES"] == mount["target"]


def test_workers_in_kubernetes_use_the_servers_image():
    manifest = yaml.safe_load((DOCKER / "workers.k8s.yaml").read_text())
    [container] = manifest["spec"]["template"]["spec"]["containers"]
    assert f"-t {container['image']} " in (DOCKER / "Dockerfile").read_text()


def test_every_image_has_the_tag_of_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    texts = "".join(path.read_text() for path in DOCKER.iterdir())
    assert set(re.findall(r"judge:([\d.]+)", texts)) == {version}
