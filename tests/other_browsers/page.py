"""A page under WebDriver, used with the mouse and keys as a person would."""

from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.pointer import LETTER, PAINTED

PATIENCE = 30
NOTE_FAULTS = """() => {
  window.faults = [];
  addEventListener("error", (event) => faults.push(event.message));
  addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => faults.push(event.violatedDirective));
}"""


class Page:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url

    def open(self, path):
        self.assert_no_faults()
        self.driver.get(self.url + path)
        self.evaluate(NOTE_FAULTS)

    def reload(self):
        self.assert_no_faults()
        self.driver.refresh()
        self.evaluate(NOTE_FAULTS)

    def assert_no_faults(self):
        assert self.evaluate("() => window.faults ?? []") == []

    def evaluate(self, function, *arguments):
        return self.driver.execute_script(f"return ({function})(...arguments)", *arguments)

    def until(self, condition):
        wait = WebDriverWait(self.driver, PATIENCE, 0.1, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def visible(self, selector, text=""):
        found = self.driver.find_elements(By.CSS_SELECTOR, selector)
        return [each for each in found if each.is_displayed() and text in each.text]

    def find(self, selector, text=""):
        """Wait for a visible element that has this text."""
        return self.until(lambda: self.visible(selector, text))[0]

    def press(self, *keys, holding=None):
        actions = ActionChains(self.driver)
        if holding:
            actions.key_down(holding).send_keys(*keys).key_up(holding).perform()
        else:
            actions.send_keys(*keys).perform()

    def click_letter(self, line, offset):
        self.drag((line, offset))

    def drag(self, start, *through):
        """Each place is a line of the transcript and an offset in it."""
        actions = ActionChains(self.driver, duration=50).w3c_actions
        actions.pointer_action.move_to_location(*self.evaluate(LETTER, start)).pointer_down()
        for place in through:
            actions.pointer_action.move_to_location(*self.evaluate(LETTER, place))
        actions.pointer_action.pointer_up()
        actions.perform()

    def painted(self, prefix):
        return self.evaluate(PAINTED, prefix)

    def video(self, name):
        return self.find("video").get_property(name)
