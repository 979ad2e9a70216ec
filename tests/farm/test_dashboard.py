"""The dashboard, in Chromium, against a live farm. It leaves screenshots in the build folder."""

import pytest
from api import Api
from browser import Browser
from farm import until
from tools import save

CIRCUIT = "<img src=x onerror=alert(1)>"
SIGNAL = "<script>alert(2)</script>"
NODE = "<b>gpu & #1?"
JOB = "<i>job</i>/1+1%"


@pytest.fixture
def browser(farm):
    made = Browser(farm)
    yield made
    made.driver.quit()


def test_the_dashboard_follows_a_live_farm_and_shows_markup_as_text(farm, browser):
    def visit(name, *texts):
        browser.shows(*texts)
        browser.photograph(name)
        assert browser.count("#page :is(img, script, b, i)") == 0

    farm.add(name=CIRCUIT)
    admin = Api(farm, "admin")
    browser.sign_in("pm_wrong")
    visit("sign-in", "the token is unknown")
    assert ["401" in message for message in browser.complaints()] == [True]
    browser.sign_in(admin.token)
    browser.shows("0 of 0", "No job is open")

    # All that follows appears with no reload.
    bad = save(farm.top / "<b>input.json", {SIGNAL: 1})
    farm.submit([*farm.witnesses(20), bad], "--id", JOB, circuit=CIRCUIT)
    browser.shows("0 of 21", CIRCUIT)
    farm.worker(NODE, "--fault", "none", "--pause-ms", "60", host="odd")
    browser.shows("1 of 1", NODE, "20 of 21", "1 failed")
    until(lambda: browser.count(".gantt rect.proving") > 0, "the Gantt chart")
    until(
        lambda: browser.evaluate("document.querySelector('.gauge .value').textContent") != "0%", "utilisation"
    )
    visit("overview")

    browser.click(JOB)
    visit("job", SIGNAL, "<b>input.json", CIRCUIT)
    assert browser.count(".gantt rect.proving") == 20
    browser.find("select[name=state] option[value=failed]").click()
    until(lambda: browser.count("tbody tr") == 1, "only the failed partition")
    browser.click("Retry")
    browser.shows("of 1, each verified", SIGNAL)

    browser.click("Nodes")
    browser.find("input[name=name]")
    visit("nodes", "1 node", "Limited by")
    browser.click(NODE)
    visit("node", "depth", "Syntheses", "kernel_us")
    heights = "new Set([...document.querySelector('.curve.blue').points].map((point) => point.y)).size"
    until(lambda: browser.evaluate(heights) > 1, "the curve of utilisation to move")
    browser.click("Drain")
    farm.until_state(NODE, "draining")

    browser.click("Timeline")
    browser.find("input[name=name]")
    browser.find("select[name=span] option[value='900']").click()
    until(lambda: browser.count(".gantt rect.proving") == 20, "the timeline")
    visit("timeline")
    browser.click("Circuits")
    visit("circuits", "2 circuits", CIRCUIT)

    queued = [admin.submit(*farm.witnesses(1))["id"] for _ in range(51)]
    browser.click("Jobs")
    visit("jobs", queued[-1])
    assert browser.count("tbody tr") == 50
    browser.click("Next page")
    browser.click(queued[0])
    browser.click("Cancel")
    browser.driver.switch_to.alert.accept()
    browser.shows("it was cancelled")
    assert browser.complaints() == []
    sources = browser.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert all(source.startswith(browser.origin + "/") for source in sources)
    refused = "(() => { try { document.body.innerHTML = '<b>'; } catch { return true; } })()"
    assert browser.evaluate(refused)

    farm.coordinator.crash()
    browser.shows("does not answer")
    farm.start()
    until(lambda: browser.evaluate("document.getElementById('notice').textContent") == "", "it to recover")

    browser.click("Sign out")
    submitter = Api(farm, "submit")
    own = submitter.submit(*farm.witnesses(1))["id"]
    browser.sign_in(submitter.token)
    browser.click("Jobs")
    browser.shows(own)
    assert browser.count("tbody tr") == 1 and browser.count("nav a") == 2
    farm.ask("token", "revoke", "submit")
    browser.shows("has been revoked", "Sign in")
