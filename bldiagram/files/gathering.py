"""Gathering plain nodes from the three ways in which a file may state them: one by one, jointly, and repeated."""

import copy
from typing import Any

from bldiagram.errors import ModelError
from bldiagram.files.draft import Draft
from bldiagram.files.faults import Fault
from bldiagram.files.references import Resolver
from bldiagram.files.repeats import expand
from bldiagram.files.validation import validate
from bldiagram.model import numbers
from bldiagram.model.building import MOST_FAULTS
from bldiagram.model.factorise import Layout, specs_from_joint
from bldiagram.model.numbers import StatementError, as_floats

_NODE_SECTIONS = ("nodes", "joint", "repeat")


def gather(content: Any, draft: Draft) -> dict[str, Any] | None:
    """Fill in the draft. Returns the checked content, or None if there is no use in going on."""
    checked: dict[str, Any] | None
    checked, has_references, faults = validate(content)
    draft.faults += faults
    if 0 < len(faults) < MOST_FAULTS and isinstance(content, dict):
        checked, has_references, _ = validate(_without_faults(content, faults, draft))
    if checked is None:
        return None
    if not draft.faults and not any(map(checked.get, _NODE_SECTIONS)):
        draft.faults.append(Fault((), "The model has no nodes. State them under nodes, repeat or joint."))
        return None
    draft.specs, draft.stages = checked.get("nodes", {}), checked.get("stages") or {}
    draft.data = checked["data"] if isinstance(checked.get("data"), dict) else {}
    if "joint" in checked:
        _add_joint(checked["joint"], draft)
    repeats = checked.get("repeat", [])
    for position, repeat in enumerate(repeats if isinstance(repeats, list) else [repeats]):
        expand(repeat, ("repeat",) if repeat is repeats else ("repeat", position), draft)
    return checked if not has_references or draft.resolve() else None


def _without_faults(content: dict[str, Any], faults: list[Fault], draft: Draft) -> dict[str, Any]:
    """What is left to judge."""
    rest = {key: copy.copy(value) for key, value in content.items()}
    for fault in faults:
        section, *inner = fault.keys or ("",)
        if section == "repeat" and inner and isinstance(rest.get("repeat"), list):
            rest["repeat"][inner[0]], draft.is_whole = {"over": [0], "nodes": {}}, False
        elif section not in ("nodes", "data", "stages") or not inner:
            may_hold_nodes = isinstance(rest.pop(str(section), None), dict | list) or section in _NODE_SECTIONS
            draft.is_whole &= section in ("data", "stages", "drawing") or not may_hold_nodes
        elif section == "nodes":
            rest["nodes"][inner[0]] = _stand_in(rest["nodes"][inner[0]], inner[1] if len(inner) > 1 else None)
            draft.set_aside.add(str(inner[0]))
        else:
            rest[str(section)].pop(inner[0], None)
    return rest


def _stand_in(spec: Any, key: str | int | None) -> dict[str, Any]:
    """A faulty node without its faulty key. It keeps its size, if that is sure, so that its children can be judged.

    Its two ways of stating clash, so that nothing is worked out from the beliefs that are left.
    """
    if not isinstance(spec, dict) or key is None or "parents" in spec or isinstance(spec.get(key), list | dict):
        elements = spec.get("elements") if isinstance(spec, dict) else None
        is_named = isinstance(elements, list) and all(isinstance(name, str) for name in elements)
        return {"elements": elements, "mean": 0.0, "intercept": 0.0} if is_named else {"parents": []}
    return {"mean": 0.0, "intercept": 0.0} | {other: value for other, value in spec.items() if other != key}


def _add_joint(joint: dict[str, Any], draft: Draft) -> None:
    try:
        specs = _joint_specs(joint, Resolver(draft.folder))
    except (ModelError, StatementError) as fault:
        message = (
            f"In joint: {fault.key} {fault.problem}." if isinstance(fault, StatementError) else f"In joint: {fault}"
        )
        draft.faults.append(Fault(("joint", fault.key) if fault.key else ("joint",), message))
        draft.is_whole = False
        return
    for name in (name for name in specs if name in draft.specs):
        draft.faults.append(Fault(("nodes", name), f"Node {name!r} is stated in joint too. Keep one.", name))
    draft.origins |= dict.fromkeys(specs, ("joint",))
    draft.specs = specs | draft.specs


def _joint_specs(joint: dict[str, Any], resolver: Resolver) -> dict[str, Any]:
    nodes = joint.get("nodes")
    spec = resolver.own_keys("", joint | ({"elements": Layout(nodes).labels} if nodes else {}))
    for fault in resolver.work_out_kernels():
        raise fault
    if "elements" not in spec:
        raise StatementError("nodes", "is missing. List them, or give a matrix file with labels")
    if "mean" not in spec:
        raise StatementError("mean", "is missing")
    if ("var" in spec) == ("sd" in spec) or {"var", "corr"} <= spec.keys():
        raise StatementError("var", "is needed; or else sd, with corr if there is any")
    nodes = nodes or spec["elements"]
    if "sd" in spec:
        corr = as_floats(spec["corr"], "corr")[None] if "corr" in spec else None
        spec["var"] = numbers.from_sds(as_floats(spec["sd"], "sd")[None], corr, len(Layout(nodes).labels), "sd")[..., 0]
    return specs_from_joint(nodes, spec["mean"], spec["var"], joint.get("arcs"))
