"""The pointer on the timeline strip, by lane and time."""


class Strip:
    def __init__(self, page, start, end):
        """`start` and `end` are the times that the strip shows."""
        self.page, self.start, self.end = page, start, end

    def point(self, lane, time):
        stage = self.page.locator(".strip-stage").bounding_box()
        name = self.page.locator(".strip-gutter > div").get_by_text(lane, exact=True).bounding_box()
        across = (time - self.start) / (self.end - self.start)
        return stage["x"] + across * stage["width"], name["y"] + name["height"] / 2

    def hover(self, lane, time):
        self.page.mouse.move(*self.point(lane, time))

    def click(self, lane, time):
        self.page.mouse.click(*self.point(lane, time))

    def drag(self, lane, start, end, *, release=True):
        self.hover(lane, start)
        self.page.mouse.down()
        self.page.mouse.move(*self.point(lane, end), steps=4)
        if release:
            self.page.mouse.up()
