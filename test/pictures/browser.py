"""Headless Chromium, driven over its DevTools pipe. It opens local files, and resolves no name."""

import fcntl
import json
import os
import select
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any, Optional

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # These save half the CPU time: no second tab, no toolbar, and one renderer for all pages.
    "--no-startup-window",
    "--disable-extensions",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,"
    "RenderDocument,BackForwardCache,SpareRendererForSitePerProcess",
    "--window-size=1500,1000",
    "--remote-debugging-pipe",
]
PATIENCE_SECONDS = 120
KEY_CODES = {
    "Tab": 9,
    "Enter": 13,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
}


def find_chromium() -> Optional[str]:
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def _pipe() -> tuple[int, int]:
    """Its ends are above 3 and 4, which is where Chromium wants them."""
    low = os.pipe()
    read_end, write_end = (fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in low)
    for end in low:
        os.close(end)
    return read_end, write_end


class Browser:
    """One tab. `events` holds what it has reported since it last opened a file."""

    def __init__(self, program: str, folder: Path) -> None:
        its_input, self._commands = _pipe()
        self._replies, its_output = _pipe()

        def connect() -> None:
            os.dup2(its_input, 3)
            os.dup2(its_output, 4)

        # Chromium refuses to start its sandbox as root.
        flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
        self._log = folder / "chromium.log"
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [program, *flags, f"--user-data-dir={folder / 'profile'}"],
                env={**os.environ, "HOME": str(folder)},
                stdout=log,
                stderr=log,
                close_fds=False,
                preexec_fn=connect,
            )
        os.close(its_input)
        os.close(its_output)
        self.events: list[dict[str, Any]] = []
        self._unread = b""
        self._last_id = 0
        self._session: dict[str, str] = {}
        tab = self.call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self.call("Target.attachToTarget", targetId=tab, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self) -> None:
        os.close(self._commands)  # which tells Chromium to quit
        try:
            self._process.wait(PATIENCE_SECONDS)
        finally:
            self._process.kill()
            os.close(self._replies)

    def _receive(self) -> dict[str, Any]:
        while b"\0" not in self._unread:
            is_ready = select.select([self._replies], [], [], PATIENCE_SECONDS)[0]
            more = os.read(self._replies, 1 << 20) if is_ready else b""
            if not more:
                raise ConnectionError(f"Chromium does not answer:\n{self._log.read_text()}")
            self._unread += more
        text, _, self._unread = self._unread.partition(b"\0")
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **params: Any) -> Any:
        self._last_id += 1
        command = {"id": self._last_id, "method": method, "params": params, **self._session}
        # If Chromium has gone, the wait for its reply says why.
        with suppress(BrokenPipeError), open(self._commands, "wb", closefd=False) as commands:
            commands.write(json.dumps(command).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._last_id:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def reported(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path: Path) -> None:
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.reported("Page.loadEventFired"):
            if self._receive().get("method") == "Page.javascriptDialogOpening":
                raise RuntimeError("the page opened a dialog")

    def run(self, function: str, *arguments: Any) -> Any:
        """Calls a JavaScript function in the page."""
        expression = f"({function})(...{json.dumps(arguments)})"
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"].get("description"))
        return reply["result"].get("value")

    def click(self, selector: str, number: int = 0) -> None:
        """Presses the mouse on the middle of an element, so it hits whatever is on top there."""
        x, y = self.run(
            """(selector, number) => {
              const element = document.querySelectorAll(selector)[number];
              element.scrollIntoView({ block: "center" });
              const { x, y, width, height } = element.getClientRects()[0];
              return [x + width / 2, y + height / 2];
            }""",
            selector,
            number,
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, key: str) -> None:
        text = "\r" if key == "Enter" else key if len(key) == 1 else ""
        code = KEY_CODES.get(key, 0)
        for kind in ("keyDown", "keyUp"):
            self.call(
                "Input.dispatchKeyEvent", type=kind, key=key, text=text, windowsVirtualKeyCode=code
            )
