"""Let a notebook go on when its corpus cannot support a cell.

The cell shows the reason. The names that it had yet to assign are unset, so that no later cell
reads a stale value, and a cell that needs one of them is skipped in the same way.
"""

import ast
import dis
import traceback
from collections.abc import Callable
from types import TracebackType
from typing import Any

from IPython.core.interactiveshell import ExecutionResult, InteractiveShell

from locative.errors import NotSupported


def assigned(code: str, from_line: int) -> set[str]:
    """The global names that a cell assigns or imports, from the statement at a line onwards."""
    rest = [node for node in ast.parse(code).body if (node.end_lineno or 0) >= from_line]
    steps = dis.get_instructions(compile(ast.Module(rest, []), "<cell>", "exec"))
    return {step.argval for step in steps if step.opname in ("STORE_NAME", "STORE_GLOBAL")}


def carry_on(shell: InteractiveShell, notify: Callable[[str], None]) -> None:
    """Make `shell` call `notify` with the reason, in place of failing on `NotSupported`."""
    reasons: dict[str, str] = {}  # why each unset name is unset

    def reason_for(error: BaseException | None) -> str | None:
        if isinstance(error, NameError):
            return reasons.get(error.name or "")
        return str(error) if isinstance(error, NotSupported) else None

    def show(
        _: Any, kind: type, error: BaseException, trace: TracebackType, tb_offset: Any = None
    ) -> None:
        if reason_for(error) is None:
            shell.showtraceback((kind, error, trace), tb_offset=tb_offset)

    def after_cell(result: ExecutionResult | None) -> None:
        error = result.error_in_exec if result else None
        if result is None or error is None or (reason := reason_for(error)) is None:
            return
        frames = traceback.walk_tb(error.__traceback__)
        line = next(line for frame, line in frames if frame.f_globals is shell.user_global_ns)
        for name in assigned(shell.transform_cell(result.info.raw_cell), line):
            shell.user_ns.pop(name, None)
            reasons[name] = reason
        result.error_in_exec = None  # or "Run All" would stop here
        notify(reason)

    shell.set_custom_exc((NotSupported, NameError), show)
    shell.events.register("post_run_cell", after_cell)
