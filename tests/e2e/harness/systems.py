"""Sidecars' files that are checked and never run."""

import json

import yaml


def service(name, inbound=None, **dependencies):
    """A file with the addresses filled in. `inbound` and each dependency are their keys, in flow YAML."""
    def part(port, keys):
        return {"listen": f"127.0.0.1:{port}", "endpoints": [f"127.0.0.2:{port}"], **yaml.safe_load(f"{{{keys}}}")}

    file = {"service": name, "store": "sqlite:unused.db"}
    if inbound is not None:
        file["inbound"] = part(7000, inbound)
    if dependencies:
        file["dependencies"] = {
            callee: part(port, keys) for port, (callee, keys) in enumerate(dependencies.items(), start=7001)}
    return file


def check(rig, *files, options=()):
    """The JSON report, once the exit status has been compared with it."""
    done = rig.ballast("check", "--json", *options, *map(rig.write, files))
    assert done.stderr == ""
    report = json.loads(done.stdout)
    assert done.returncode == (1 if report["findings"] else 0)
    return report


def found(report):
    return sorted(f"{one['name']} {one['service']}/{one['dependency']}" for one in report["findings"])
