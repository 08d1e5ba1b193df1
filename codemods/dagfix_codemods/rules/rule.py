"""The `Rule` type, which each file of this package defines one of."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from dagfix_codemods.analysis.index.project import Module
from dagfix_codemods.model import Cost, Finding


class Rule(NamedTuple):
    name: str
    summary: str
    check: Callable[[Module], Iterable[Finding]]
    on_by_default: bool = True
    #: Its fixes wait until the other rules have none left, since theirs make some of them needless.
    goes_last: bool = False
    #: A fix in any file may give it a finding, as by changing what the DAG processor holds.
    spans_project: bool = False
    #: It has no fixes, so a run that fixes asks it only about the final text.
    only_reports: bool = False
    #: All its fixes are unsafe, so it only reports unless those are asked for.
    is_unsafe: bool = False
    #: It is about what DAGs do, and not about what parsing them costs.
    judges_behaviour: bool = False
    #: Its fixes make code run that did not, so any rule may then find more.
    adds_dags: bool = False
    #: Its fixes may write a call that runs at parse time, such as that of an accessor.
    adds_calls: bool = False
    #: The code in a file that it may report, if a fix in that file's importers can never add to that.
    subjects: Callable[[Module], Collection[object]] | None = None
    #: It also checks files in a DAG folder that Airflow does not import.
    sees_unparsed_files: bool = False
    #: Every DAG file that loads the file pays for what it finds there.
    costs_importers: bool = True
    #: What a finding costs, unless it says so itself.
    cost: Cost = Cost()

    def is_settled(self, module: Module) -> bool:
        """Whether a file in which it has found nothing need not be checked again after most fixes.

        Only a fix that `adds_dags` changes which DAGs and tasks there are. A rule with no `subjects` in a
        file also needs another look after a fix that `adds_calls` there, or in a file that it imports.
        """
        return self.judges_behaviour or (self.subjects is not None and not self.subjects(module))
