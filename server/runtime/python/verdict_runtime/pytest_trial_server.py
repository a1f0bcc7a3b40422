"""A pytest plugin that runs one round of trials after another, in one session. PYTEST_DONT_REWRITE"""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from . import run_context
from .pytest_collection import identify
from .trial_server import receive_requests


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Generator[None, Any, None]:
    if not run_context.is_inside_test():
        early_config.known_args_namespace.no_cov = True
        early_config.pluginmanager.register(_TrialServer())
    yield


def _collect_anew(module: Any, session: pytest.Session) -> list[pytest.Item]:
    """pytest remembers what it collected from a node, so a new one is made. pytest 6 takes `fspath`."""
    place = {"path": module.path} if hasattr(module, "path") else {"fspath": module.fspath}
    return list(session.genitems(type(module).from_parent(module.parent, **place)))


class _TrialServer:
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        vars(config.option).update(numprocesses=0, dist="no", tbstyle="native")
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> bool:
        nodes = {item.getparent(pytest.Module) for item in session.items}
        modules = {str(identify(node)["file"]): node for node in nodes if type(node) is pytest.Module}
        for files in receive_requests({file: node.obj.__name__ for file, node in modules.items()}):
            items = [item for file in files for item in _collect_anew(modules[file], session)]
            session.config.hook.pytest_collection_modifyitems(
                session=session, config=session.config, items=items
            )
            # With the session as the last item's successor, its fixtures stay, such as a database.
            for item, successor in zip(items, [*items[1:], session]):
                item.ihook.pytest_runtest_protocol(item=item, nextitem=successor)
        return True
