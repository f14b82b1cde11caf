"""Both engines, used through the page in headless Chromium."""

import base64
import json
import re
import shutil
import sys
import zlib
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from simtasm import resources
from tests.playground import servers
from tests.views.browser import CHROMIUM, PROJECTOR

PATIENCE = 180_000  # milliseconds, for a busy computer
ENDLESS = "mov s0, 0\nloop\nclock s0\nendloop"  # reading the clock hides it from the watchdog
MARKUP = '<img src=x onerror="window.wasRun=1"></script>'

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # Optimizing Pyodide's code, again in each worker, would take longer than these runs do.
        baseline_only = "--js-flags=--no-wasm-tier-up --no-wasm-dynamic-tiering"
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[baseline_only])


@pytest.fixture(scope="module")
def native():
    with servers.native() as (address, _):
        yield address


@contextmanager
def visit(browser, address):
    """A new visitor's tab. An error in a script, or a request to another host, fails the test."""
    with browser.new_context(viewport=PROJECTOR) as context:
        context.set_default_timeout(PATIENCE)
        errors, requests = [], []
        context.on("weberror", lambda found: errors.append(found.error.stack))
        context.on("request", lambda request: requests.append(request.url))
        origin = "/".join(address.split("/")[:3]) + "/"
        tab = context.new_page()
        tab.goto(address)
        yield tab
        assert errors == []
        assert [url for url in requests if not url.removeprefix("blob:").startswith(origin)] == []
        assert tab.evaluate("window.wasRun") is None


def write(tab, text):
    tab.locator(".cm-content").focus()
    tab.keyboard.press("ControlOrMeta+a")
    tab.keyboard.insert_text(text)


def lanes_of(tab, name):
    return tab.locator("#registers tr", has=tab.locator(f"th:text-is('{name}')")).locator("td")


def link_from(tab):
    tab.click("#share")
    expect(tab.locator("#link")).to_be_visible()
    link = tab.input_value("#link")
    tab.keyboard.press("Escape")
    return link


def downloaded_report(tab):
    tab.get_by_role("tab", name="Report").click()
    with tab.expect_download() as download:
        tab.click("#download-json")
    return download.value.path().read_text(encoding="utf-8")


def edit_run_step_share_reload_and_stop(tab):
    expect(tab.locator("#outcome")).to_contain_text("10 cycles")
    first = (resources.STARTERS / "divergence.s").read_text(encoding="utf-8")
    write(tab, first.replace("mul v1, %tid, 3", f"mull v1, %tid, 5 ; {MARKUP}"))
    expect(tab.locator("#problems")).to_contain_text(
        "divergence.s:11: there is no instruction mull"
    )
    expect(tab.locator(".cm-lintRange-error")).to_have_text("mull")

    write(tab, first.replace("mul v1, %tid, 3", f"mul v1, %tid, 5 ; {MARKUP}"))
    tab.keyboard.press("ControlOrMeta+Enter")
    expect(tab.locator("#results")).to_contain_text("0 6 1 16 2 26 3 36")
    expect(tab.locator("#problems")).to_be_empty()
    expect(tab.locator(".profile .current")).to_contain_text("50%")
    for key in ("F9", "F9", "F9", "F9", "F8"):
        tab.keyboard.press(key)
    expect(tab.locator(".cm-line.current")).to_have_text("shr v1, %tid, 1")
    expect(tab.locator(".profile .current .cells")).to_have_attribute("title", "10101010")
    expect(lanes_of(tab, "v1")).to_have_text(["?", "6", "?", "16", "?", "26", "?", "36"])
    link = link_from(tab)

    write(tab, ENDLESS)
    tab.fill("#options", "--max-steps 1e12 --max-instructions 1e12")
    tab.click("#run")
    expect(tab.locator("#outcome")).to_contain_text("Running:")
    tab.click("#stop")
    expect(tab.locator("#outcome")).to_have_text("Stopped.")
    tab.goto(link)  # a new engine runs it
    expect(tab.locator("#controls .cycle")).to_have_text("cycle 6")
    expect(lanes_of(tab, "v1")).to_have_text(["?", "6", "?", "16", "?", "26", "?", "36"])
    expect(tab.locator(".cm-content")).to_contain_text(MARKUP)

    tab.get_by_role("button", name="Go back to it").click()
    tab.reload()
    expect(tab.locator(".cm-line")).to_have_text(ENDLESS.split("\n"))
    expect(tab.locator("#stop")).to_be_disabled()  # what had to be stopped does not start again


def test_the_native_engine(browser, native):
    with visit(browser, native) as tab:
        edit_run_step_share_reload_and_stop(tab)

        tab.click("#run")
        expect(tab.locator("#outcome")).to_contain_text("Running:")
        write(tab, "mov v0,")  # errors appear during a run too
        expect(tab.locator("#problems article.error")).to_have_count(1)
        write(tab, 'print "%d again", 7')
        tab.keyboard.press("ControlOrMeta+Enter")
        expect(tab.locator("#output")).to_contain_text("7 again")


@pytest.mark.skipif(shutil.which("npm") is None, reason="Node.js is not installed")
def test_the_static_site(browser, cli, tmp_path):
    with servers.static(tmp_path) as address, visit(browser, address) as tab:
        edit_run_step_share_reload_and_stop(tab)

        for name in ("square.ptx", "run_square.s"):
            shutil.copy(resources.STARTERS / name, tmp_path)
        tab.goto(address + "#example=ptx&machine=v100")
        expect(tab.locator("#results")).to_contain_text("961")
        wanted = cli("run", "run_square.s", "-m", "v100", "--json").stdout
        assert downloaded_report(tab) == wanted.strip()

        pixels = np.arange(48, dtype=np.uint8).reshape(4, 4, 3)
        Image.fromarray(pixels).save(tmp_path / "in.png")
        source = '.buffer image, u8, (4, 4, 3), file("in.png")\n.print image\nmov v0, 1'
        (tmp_path / "picture.s").write_text(source)
        tab.click("#open")
        with tab.expect_file_chooser() as chooser:
            tab.click("#upload")
        chooser.value.set_files([tmp_path / "in.png", tmp_path / "picture.s"])
        expect(tab.locator("#images canvas")).to_have_count(1)
        assert json.loads(downloaded_report(tab))["buffers"]["image"] == pixels.ravel().tolist()

        tab.goto(address + "#lab=waves")
        tab.get_by_role("tab", name="Tasks").click()
        tab.get_by_role("button", name="Check all tasks").click()
        expect(tab.locator(".score")).to_contain_text("Score")

        # This starter's launches race, and their counts go wrong where an index has 32 bits.
        tab.goto(address + "#lab=queues")
        expect(tab.locator("#files")).to_contain_text("queues.s")
        tab.get_by_role("tab", name="Tasks").click()
        frame = tab.locator(".task").nth(1)
        frame.locator(".check").click()
        expect(frame).to_contain_text("not yet")
        cli("lab", "start", "queues")
        counts = re.compile(r"\([\d,]+ times\)")
        wanted = counts.findall(cli("lab", "check", "queues", "--task", "frame").stdout)
        assert wanted
        assert counts.findall(tab.inner_text("#tasks-panel")) == wanted


def test_by_keyboard_alone(browser, native):
    with visit(browser, native) as tab:
        keys = tab.keyboard

        def tab_to(selector, key="Tab"):
            for _ in range(40):
                keys.press(key)
                if tab.evaluate("(wanted) => document.activeElement.matches(wanted)", selector):
                    return
            pytest.fail(f"Tab never reaches {selector}")

        expect(tab.locator("#outcome")).to_contain_text("10 cycles")
        tab_to("#pin")  # the editor is on the way, and must let Tab through
        keys.press("Enter")
        keys.press("ArrowRight")
        expect(tab.locator("#controls .cycle")).to_have_text("cycle 4")

        tab_to(".cm-content", "Shift+Tab")
        for _ in range(7):
            keys.press("ArrowDown")
        keys.press("End")
        keys.press("Enter")
        keys.type("popc")
        expect(tab.locator("#explanation")).to_contain_text("popc d, a")
        keys.type(" v2, %ti")
        expect(tab.locator(".cm-tooltip-autocomplete [aria-selected]")).to_contain_text("%tid")
        tab.wait_for_timeout(100)  # the list ignores keys in its first 75 ms
        keys.press("Enter")
        keys.press("ControlOrMeta+Enter")
        expect(tab.locator("#outcome")).to_contain_text("+10.0% against the pin")
        expect(tab.locator("#comparison")).to_contain_text("the same values in out")

        keys.press("ControlOrMeta+o")
        keys.type("3. branches")
        keys.press("Enter")
        keys.press("Escape")
        tab_to("#panel-tabs .tab")
        keys.press("ArrowRight")
        tab_to(".hint")
        keys.press("Enter")
        expect(tab.locator(".hints li")).to_contain_text(["takes a mask"])
        tab_to(".check")
        keys.press("Enter")
        expect(tab.locator(".task").nth(1)).to_contain_text("not yet: 0 of 20")


def test_options_are_typed_key_by_key_and_enter_runs(browser, native):
    with visit(browser, native) as tab:
        expect(tab.locator("#outcome")).to_contain_text("10 cycles")
        tab.focus("#options")
        tab.keyboard.type("--no-timing --set cores=21")
        tab.keyboard.press("ArrowLeft")
        tab.keyboard.press("Backspace")
        assert tab.input_value("#options") == "--no-timing --set cores=1"
        tab.keyboard.press("Enter")
        expect(tab.locator("#outcome")).to_contain_text("instructions")


def test_a_kernel_is_offered_a_launch_and_stands_beside_its_assembly(browser, native):
    with visit(browser, native + "#example=opencl&file=run_scale.s") as tab:
        expect(tab.locator("#assembly")).to_contain_text("fmul")
        tab.get_by_role("tab", name="run_scale.s").click()
        tab.click("#edit-file")
        tab.once("dialog", lambda dialog: dialog.accept())
        tab.get_by_role("button", name="Remove", exact=True).click()
        tab.click("#run")
        tab.get_by_role("button", name="Write a launch file").click()
        expect(tab.locator("#results")).to_contain_text("x f32[256]")


def test_a_launch_file_that_cannot_be_written_ends_the_wait(browser, native):
    with visit(browser, native + "#example=opencl&file=run_scale.s") as tab:
        tab.click("#edit-file")
        tab.once("dialog", lambda dialog: dialog.accept())
        tab.get_by_role("button", name="Remove", exact=True).click()
        tab.click("#run")
        offer = tab.get_by_role("button", name="Write a launch file")
        expect(offer).to_be_visible()
        notes = {"file": None, "line": None, "notes": [], "hint": None}
        failure = {"severity": "error", "code": "limit", "message": "too slow", **notes}
        tab.route("**/ask/*", lambda it: it.fulfill(body=json.dumps({"failure": [failure]}) + "\n"))
        offer.click()
        expect(tab.locator("#outcome")).to_contain_text("see the errors")
        tab.evaluate("dispatchEvent(new KeyboardEvent('keydown', { key: 'O', ctrlKey: true }))")
        expect(tab.locator("#library")).to_be_visible()  # as with Caps Lock on


def test_a_damaged_link_loses_nothing(browser, native):
    with visit(browser, native) as tab:
        write(tab, "mov v7, 7")
        tab.goto(link_from(tab).partition("&")[0][:-9])
        expect(tab.locator("#notices")).to_contain_text("damaged")
        tab.goto(native + "#example=" + MARKUP)
        expect(tab.locator("#notices")).to_contain_text(MARKUP)
        expect(tab.locator(".cm-content")).to_have_text("mov v7, 7")


def test_the_given_file_is_saved_when_asked_and_neither_sides_edits_are_lost(browser, tmp_path):
    path = tmp_path / "mine.s"
    path.write_text("mov v0, 1")
    with servers.native(path) as (address, _), visit(browser, address) as tab:
        expect(tab.locator(".cm-content")).to_have_text("mov v0, 1")
        write(tab, "mov v0, 2")
        tab.reload()
        expect(tab.locator("#files")).to_have_text("mine.s •")
        assert path.read_text() == "mov v0, 1"
        tab.keyboard.press("ControlOrMeta+s")
        expect(tab.locator("#files")).to_have_text("mine.s")
        assert path.read_text() == "mov v0, 2"

        write(tab, "mov v0, 3")
        path.write_text("mov v0, 4")
        tab.click("#save")
        expect(tab.locator("#notices")).to_contain_text("Not saved")
        tab.reload()
        expect(tab.locator(".cm-content")).to_have_text("mov v0, 4")
        tab.click("#open")
        tab.locator(".choice", has_text="unsaved edits").click()
        expect(tab.locator(".cm-content")).to_have_text("mov v0, 3")


def is_alive(process):
    status = Path(f"/proc/{process}/stat")
    try:
        return status.read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="host code runs only on Linux")
def test_host_code_waits_for_run_and_stop_leaves_no_child(browser, native, tmp_path):
    sign = tmp_path / "processes"
    source = f"""
        #include <stdio.h>
        #include <unistd.h>
        __global__ void twice(int *x) {{ x[threadIdx.x] *= 2; }}
        int main(int count, char **) {{
            if (count == 1) {{
                if (int child = fork()) {{
                    FILE *sign = fopen("{sign}", "w");
                    fprintf(sign, "%d %d %d", getppid(), getpid(), child);
                    fclose(sign);
                }}
                for (;;) sleep(1);
            }}
            int *x;
            cudaMallocManaged(&x, 8);
            x[0] = 21, x[1] = 4;
            twice<<<1, 2>>>(x);
            cudaDeviceSynchronize();
            fprintf(stderr, "got %d\\n", x[0]);
            cudaFree(x);
        }}"""
    files = json.dumps([{"name": "whole.cu", "text": source}]).encode()
    program = base64.urlsafe_b64encode(zlib.compress(files)).decode().rstrip("=")
    with visit(browser, f"{native}#program={program}&cycle=0") as tab:
        expect(tab.locator("#notices")).to_contain_text("came from a link")
        tab.reload()
        expect(tab.locator("#notices")).to_contain_text("host code")
        assert not sign.exists()

        tab.click("#run")
        processes = servers.eventually(lambda: sign.exists() and sign.read_text().split())
        assert [is_alive(each) for each in processes] == [True] * 3
        tab.click("#stop")
        servers.eventually(lambda: not any(map(is_alive, processes)))

        tab.fill("#options", "-- finish")
        tab.keyboard.press("Enter")
        expect(tab.locator("#output")).to_contain_text("got 42")
        expect(tab.locator("#assembly")).to_contain_text("st.global")
        expect(tab.locator("#memory td")).to_have_text(["21", "4"])
