"""A model while it is being gathered from the parts of a file, with where each piece came from."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from bldiagram.errors import ModelError
from bldiagram.files.faults import Fault
from bldiagram.files.limits import check_size, family_sizes
from bldiagram.files.references import Resolver
from bldiagram.files.schema import Reference
from bldiagram.files.sources import Folder
from bldiagram.files.yaml_text import Keys
from bldiagram.model.building import MOST_FAULTS, build_store
from bldiagram.model.store import NodeStore

# Where the value that is at fault may be written under another key than the one that the fault names.
_OTHER_KEYS = {"parents": ("coef", "cov"), "var": ("corr", "sd"), "noise_var": ("corr", "noise_sd")}
_FIRST_ROWS_ONLY = (
    " Note that `first` covers only the first rows of the table. To start a series for each unit, make the nodes "
    "that they start from in another repeat."
)


@dataclass
class Draft:
    folder: Folder
    faults: list[Fault]
    thorough: bool = False  # whether to find faults that only a picture, or solving without data, would meet
    specs: dict[str, dict[str, Any]] = field(default_factory=dict)
    data: dict[str, Any] = field(default_factory=dict)
    stages: dict[str, Any] = field(default_factory=dict)
    # Kept only for what is not written out under its own name.
    origins: dict[str, Keys] = field(default_factory=dict)
    data_origins: dict[str, Keys] = field(default_factory=dict)
    stage_origins: dict[str, Keys] = field(default_factory=dict)
    lagged: set[Keys] = field(default_factory=set)  # the templates that `first` starts off
    is_whole: bool = True  # if not, some nodes are absent, so a parent that is unknown may yet be right
    set_aside: set[str] = field(default_factory=set)  # nodes whose faults have been noted
    repeated_nodes: int = 0
    repeated_values: int = 0

    def note(self, error: ModelError) -> None:
        """Keep a fault in a node, unless it only follows from an earlier one."""
        name = error.node
        if not (self.is_whole if error.key == "parents" else error.key is None or name not in self.set_aside):
            return
        keys: Keys = () if name is None else self.origins.get(name, ("nodes", name))
        hint = _FIRST_ROWS_ONLY if error.key == "parents" and keys in self.lagged else ""
        if name in self.specs and error.key:
            candidates = (error.key, *_OTHER_KEYS.get(error.key, ()))
            keys = (*keys, next((key for key in candidates if key in self.specs[name]), error.key))
        self.faults.append(Fault(keys, f"{error}{hint}", name))

    def stand_in(self, name: str) -> None:
        """Keep a faulty node's place in the graph. It has no size, so the nodes below it are not judged."""
        spec = self.specs[name]
        self.specs[name] = {"parents": list(spec.get("coef") or spec.get("cov") or ())}
        self.set_aside.add(name)

    def is_within_limits(self) -> bool:
        try:
            check_size(self.specs, for_prior=self.thorough)
        except ModelError as error:
            self.note(error)
            return False
        return True

    def resolve(self) -> bool:
        """Put numbers in place of files and kernels. False if the model is too large to go on with."""
        resolver = Resolver(self.folder)
        for links in (False, True):
            for name, spec in self.specs.items():
                try:
                    if links:
                        resolver.links(name, spec, self.specs)
                    else:
                        self.specs[name] = resolver.own_keys(name, spec)
                except ModelError as error:
                    self.note(error)
                    self.stand_in(name)
                    if len(self.faults) >= MOST_FAULTS or resolver.is_full:
                        return False
        if not self.is_within_limits():
            return False
        referring = {name: given for name, given in self.data.items() if type(given) is Reference}
        sizes: dict[str, int] = {}
        with suppress(ModelError):  # a cycle is reported when the model is built
            sizes.update((name, size) for name, size, _ in (family_sizes(self.specs) if referring else ()))
        for name, given in referring.items():
            try:
                self.data[name] = resolver.readings(name, given, self.specs.get(name, {}), sizes.get(name))
            except ModelError as error:
                self.faults.append(Fault(self.data_origins.get(name, ("data", name)), str(error), name))
        for fault in resolver.work_out_kernels():
            self.note(fault)
            self.stand_in(str(fault.node))
        return True

    def build(self) -> NodeStore:
        """The nodes, checked. The store is of use only if there are no faults."""
        if not self.is_within_limits():
            self.is_whole = False
            return NodeStore()
        while True:
            store, errors = build_store(self.specs)
            # A fault in no one key, such as a cycle, stops the search. It can go on without that node's arcs.
            last = errors[-1] if errors else ModelError("")
            if last.key or last.node not in self.specs or len(self.faults) >= MOST_FAULTS:
                break
            self.note(last)
            self.specs[last.node] = {"parents": []}
        for error in errors:
            self.note(error)
        return store
