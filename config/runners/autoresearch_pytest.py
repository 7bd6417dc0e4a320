"""A pytest plugin that writes the records which src/runners/records.ts reads.

It must load in any version of pytest, so its hooks take only arguments that all of them have.
"""
import json
import os
import sys
import time

import pytest

HERE = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(HERE, "run.json"), encoding="utf-8") as settings:
    RUN = json.load(settings)
NO_TESTS_COLLECTED = 5


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    if os.environ.get("AUTORESEARCH_RECORDING") != HERE or any(map(os.environ.get, RUN["insideATest"])):
        yield
        return
    leave_environment()
    recorder = Recorder(early_config)
    early_config.pluginmanager.register(recorder)
    outcome = yield
    error = outcome.excinfo and outcome.excinfo[1]
    if hasattr(error, "path"):
        recorder.write(str(error.path), "unloadable", message=str(error))


def leave_environment():
    """So that whatever a test starts is neither changed nor counted."""
    for name, addition in RUN["added"].items():
        rest = os.environ.pop(name, "").replace(HERE + os.pathsep, "").replace(addition, "")
        if rest:
            os.environ[name] = rest
    sys.path[:] = [folder for folder in sys.path if folder != HERE]


class Recorder:
    def __init__(self, config):
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.records = open(os.path.join(RUN["recordsDir"], "%d-%d" % (time.time() * 1000, os.getpid())), "a")
        config.add_cleanup(self.records.close)
        self.selected = set(RUN["only"].get("pytest", [])) if "only" in RUN else None
        self.selected_files = {test.partition("::")[0] for test in self.selected or ()}
        self.results = {}
        self.files = {}

    def locate(self, node_id):
        path, _, name = node_id.partition("::")
        if path not in self.files:
            self.files[path] = os.path.relpath(os.path.join(self.root, path), RUN["checkoutDir"])
        return self.files[path], name

    def write(self, node_id, status, **more):
        file, name = self.locate(node_id)
        record = dict(runner="pytest", id=node_id, suite=file, file=file, name=name or file, status=status, **more)
        self.records.write(json.dumps(record) + "\n")
        self.records.flush()

    def pytest_configure(self, config):
        # Otherwise one file that cannot be imported hides every test. The run fails either way.
        config.option.continue_on_collection_errors = True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector):
        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        report = (yield).get_result()
        if is_file and self.selected is not None and self.locate(collector.nodeid)[0] not in self.selected_files:
            report.outcome, report.longrepr = "passed", None

    def pytest_collection_modifyitems(self, items):
        if self.selected is not None:
            items[:] = [item for item in items if self.is_selected(*self.locate(item.nodeid))]

    def is_selected(self, file, name):
        return not self.selected.isdisjoint([file + "::", "%s::%s" % (file, (name or file).partition("[")[0])])

    def pytest_collectreport(self, report):
        if report.failed:
            self.write(report.nodeid, "unloadable", message=describe(report))

    def pytest_runtest_logstart(self, nodeid):
        self.write(nodeid, "begun")

    def pytest_runtest_logreport(self, report):
        status, message = self.results.pop(report.nodeid, ("passed", ""))
        is_subtest = hasattr(report, "context")
        if report.failed:
            status, message = "failed", message + describe(report) + "\n"
        elif status == "passed" and not is_subtest and (report.skipped or hasattr(report, "wasxfail")):
            status = "skipped"
        if report.when in ("setup", "call"):
            self.results[report.nodeid] = status, message
        else:
            self.write(report.nodeid, status, message=message)

    def pytest_sessionfinish(self, session):
        if self.selected is not None and session.exitstatus == NO_TESTS_COLLECTED:
            session.exitstatus = 0


def describe(report):
    """The end of pytest's own account, which is where the error is."""
    return "\n".join(report.longreprtext.splitlines()[-25:])
