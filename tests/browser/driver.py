"""Real Jupyter front ends on 127.0.0.1, driven by Playwright. The benchmarks use this too."""

import ast
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none", "kernelShutdown": True},
    "docmanager-extension/plugin": {"autosave": False},
}
EXECUTE = """async (code) => {
  const kernel = window.jupyterapp.shell.currentWidget.sessionContext.session.kernel;
  const last = code.expression ? {value: code.expression} : {};
  const reply = await kernel.requestExecute({code: code.statements, user_expressions: last, store_history: false}).done;
  return reply.content;
}"""  # noqa: E501
READY = """() => {
  const context = window.jupyterapp?.shell.currentWidget?.sessionContext;
  return context?.isReady && context.session?.kernel?.status === "idle";
}"""


@contextmanager
def chromium():
    """The Chromium in the variable CHROMIUM or on PATH; else Playwright's own."""
    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


class Server:
    """A Jupyter server with throwaway config, that serves JupyterLab, Notebook 7 and Voilà."""

    def __init__(self, folder, browser):
        self.root, self.browser, self.token = folder / "root", browser, secrets.token_hex(16)
        self.root.mkdir(exist_ok=True)
        self._numbers = count()
        for name, values in SETTINGS.items():
            file = folder / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))
        env = os.environ | {
            "JUPYTER_CONFIG_DIR": str(folder / "config"),
            "JUPYTER_DATA_DIR": str(folder / "data"),
            "JUPYTER_RUNTIME_DIR": str(folder / "runtime"),
            "JUPYTERLAB_SETTINGS_DIR": str(folder / "settings"),
            "JUPYTERLAB_WORKSPACES_DIR": str(folder / "workspaces"),
            "IPYTHONDIR": str(folder / "ipython"),
            "JUPYTER_TOKEN": self.token,
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        }
        (folder / "config" / "labconfig").mkdir(parents=True)
        (folder / "config" / "labconfig" / "page_config.json").write_text(
            json.dumps({"disabledExtensions": {"@jupyter/nbgrader": True}})
        )
        self._log = (folder / "server.log").open("w")
        self._process = subprocess.Popen(
            [
                *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
                *("--ip=127.0.0.1", "--port=0", f"--ServerApp.root_dir={self.root}"),
                "--LabApp.expose_app_in_browser=True",
                "--JupyterNotebookApp.expose_app_in_browser=True",
            ],
            env=env,
            stdout=self._log,
            stderr=subprocess.STDOUT,
        )
        self.url = self._wait_for_url(folder)

    def _wait_for_url(self, folder):
        for _ in range(1200):
            for file in (folder / "runtime").glob("jpserver-*.json"):
                if (text := file.read_text()).endswith("}"):
                    return json.loads(text)["url"]
            if self._process.poll() is not None:
                break
            time.sleep(0.1)
        raise RuntimeError((folder / "server.log").read_text())

    def kernel(self, name, **env):
        """Install a kernel that has these environment variables; its name."""
        argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        spec = {"argv": argv, "display_name": name, "language": "python", "env": env}
        (folder := self.root.parent / "data" / "kernels" / name).mkdir(parents=True)
        (folder / "kernel.json").write_text(json.dumps(spec))
        return name

    def write(self, *cells, kernel="python3"):
        """A new notebook of these code cells; its name."""
        name = f"notebook{next(self._numbers)}.ipynb"
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": kernel, "display_name": kernel}
        nbformat.write(notebook, self.root / name)
        return name

    def open(self, name, front_end="lab", width=1400, height=1000):
        """Open a notebook in "lab", "notebook" or "voila"."""
        path = {
            "lab": f"doc/workspaces/{secrets.token_hex(4)}/tree",
            "notebook": "notebooks",
            "voila": "voila/render",
        }[front_end]
        context = self.browser.new_context(viewport={"width": width, "height": height})
        notebook = Notebook(context.new_page())
        notebook.page.goto(f"{self.url}{path}/{name}?token={self.token}")
        if front_end != "voila":
            notebook.wait_for_kernel()
        if front_end == "lab":
            notebook.page.evaluate("window.jupyterapp.shell.collapseLeft()")
        return notebook

    def stop(self):
        self._process.terminate()
        self._process.wait(60)
        self._log.close()


class Notebook:
    """An open notebook: its page, its kernel, and the errors that the console has shown."""

    def __init__(self, page):
        self.page, self.errors = page, []
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._logged)
        page.on("dialog", lambda dialog: dialog.accept())

    def _logged(self, message):
        # bqplot says this of any chart that leaves the page while it is being laid out, as a slow
        # widget's early output may. It counts only for a chart that is on the page.
        removed = "A negative value is not valid" in message.text and not (
            self.page.locator(".bqplot rect:is([width^='-'], [height^='-'])").count()
        )
        if message.type == "error" and not removed:
            self.errors.append(message.text)

    def wait_for_kernel(self):
        self.page.wait_for_function(READY)
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def command(self, name, **arguments):
        script = "async ([n, a]) => { await window.jupyterapp.commands.execute(n, a); }"
        self.page.evaluate(script, [name, arguments])

    def run_all(self):
        self.command("notebook:run-all-cells")
        failures = self.page.locator("[data-mime-type='application/vnd.jupyter.error']")
        assert not failures.count(), failures.first.inner_text()

    def type(self, source):
        """Replace the first cell."""
        self.page.evaluate(
            """(source) => {
              const cell = window.jupyterapp.shell.currentWidget.content.widgets[0];
              cell.model.outputs.clear();
              cell.model.sharedModel.setSource(source);
            }""",
            source,
        )

    def start(self, source):
        """Replace the first cell and set it running, without waiting."""
        self.type(source)
        self.page.evaluate("() => { window.jupyterapp.commands.execute('notebook:run-all-cells') }")

    def show(self, source):
        """Replace the first cell and run it; the first widget that it shows."""
        self.type(source)
        self.run_all()
        widget = self.page.locator(".dw-widget").first
        widget.locator(".dw-answer").first.wait_for()
        return widget

    def execute(self, statements="", expression=""):
        """Run code in the kernel; the value of the expression, which must be a literal."""
        reply = self.page.evaluate(EXECUTE, {"statements": statements, "expression": expression})
        for part in (reply, *reply.get("user_expressions", {}).values()):
            assert part["status"] == "ok", f"{part['ename']}: {part['evalue']}"
        if expression:
            return ast.literal_eval(reply["user_expressions"]["value"]["data"]["text/plain"])
        return None

    def value(self, expression):
        return self.execute(expression=expression)

    def theme(self, name):
        """Switch to "Light" or "Dark"."""
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.locator(f"body[data-jp-theme-name='JupyterLab {name}']").wait_for(
            state="attached"
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def close(self):
        self.page.evaluate("window.jupyterapp?.shell.currentWidget?.sessionContext.shutdown()")
        self.page.context.close()
