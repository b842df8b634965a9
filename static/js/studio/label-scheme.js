// @ts-nocheck
/** The project's labels, read from their buttons. An archived one is offered only for taking off a span. */
export class LabelScheme {
  constructor(element) {
    this.buttons = new Map([...element.querySelectorAll("[data-label]")].map((each) => [each.dataset.label, each]));
    this.names = [...this.buttons.keys()];
    this.active = this.names.filter((name) => !this.buttons.get(name).dataset.archived);
  }

  hue(name) {
    return Number(this.buttons.get(name)?.dataset.hue ?? 1);
  }

  sorted(names) {
    return [...new Set(names)].sort((a, b) => this.names.indexOf(a) - this.names.indexOf(b));
  }

  chips(names) {
    const chip = (name) => ({ className: `chip hue-${this.hue(name)}`, textContent: name });
    return names.map((name) => Object.assign(document.createElement("span"), chip(name)));
  }
}
