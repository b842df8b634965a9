import { partsOf } from "../ui.js";
import { Controls } from "./controls.js";
import { Follower } from "./follower.js";
import { Playback } from "./playback.js";
import { View } from "./view.js";

/** @import { Track } from "./follower.js" */

/**
 * What the server says can be played of a recording.
 * @typedef {object} Media
 * @property {Track[]} tracks the main one first, or none if it is `unplayable`
 * @property {string | null} unplayable
 * @property {string | null} modelView the url of the track that models see
 */

const BUTTON_ZOOM = 2;

/** The video pane: one or two views of a recording, with its chosen sound. A track loads only while it is in use. */
export class VideoPane {
  /** @type {Media} */
  #media = { tracks: [], unplayable: null, modelView: null };
  #asModel = false;
  /** @type {string[]} */
  #chosen = [];
  /** @type {Map<string, { view: View, follower: Follower }>} by the track's JSON, so a realigned one is replaced */
  #further = new Map();

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.parts = partsOf(element);
    const { mainView, firstView, secondView, zoom } = this.parts;
    this.mainView = new View(mainView, this);
    this.playback = new Playback(this.mainView.video);
    this.controls = new Controls(element, this.playback);
    firstView.addEventListener("input", () => this.#chooseFirst(firstView.value));
    secondView.addEventListener("input", () => this.choose([firstView.value, secondView.value]));
    zoom.addEventListener("click", () => this.#toggleZoom());
    if (element.dataset.media) this.open(JSON.parse(element.dataset.media));
  }

  /** The keys that work anywhere on the page. */
  get keys() {
    return {
      ",": () => this.controls.stepFrames(-1),
      ".": () => this.controls.stepFrames(1),
      "<": () => this.controls.changeSpeed(-1),
      ">": () => this.controls.changeSpeed(1),
      ";": () => this.#chooseFirst(after(this.#offered, this.shown[0])),
      ":": () => this.choose([this.shown[0], after(["", ...this.#offeredSecond], this.shown[1] ?? "")]),
      "'": () => this.#focusNextView(),
    };
  }

  /** The urls of the one or two tracks that are in view. */
  get shown() {
    const offered = this.#offered;
    const chosen = this.#chosen.filter((url) => offered.includes(url));
    return chosen.length ? chosen : offered.slice(0, 1);
  }

  /**
   * Opening the same recording again keeps its time, views and zoom.
   * @param {Media} media
   * @param {{ views?: string[], asModel?: boolean }} [options] the `views` to begin with; and whether to play only what
   *   a model gets, which is its view without sound
   */
  open(media, { views = [], asModel = false } = {}) {
    if (JSON.stringify([media, asModel]) === JSON.stringify([this.#media, this.#asModel])) return;
    if (media.tracks[0]?.url !== this.#media.tracks[0]?.url) {
      this.#chosen = views;
      this.mainView.zoom.reset();
    }
    [this.#media, this.#asModel] = [media, asModel];
    this.playback.set({ silent: asModel });
    this.#show();
  }

  /** @param {string[]} urls */
  choose(urls) {
    this.#chosen = urls;
    this.#show();
  }

  showZoom() {
    const { zoom } = this.parts;
    const zoomed = this.#views.some((view) => view.zoom.scale > 1);
    zoom.ariaLabel = zoomed ? "Show the whole picture" : "Zoom in";
    zoom.classList.toggle("on", zoomed);
  }

  get #cameras() {
    return this.#media.tracks.filter((track) => track.pictured);
  }

  get #offered() {
    return this.#cameras.map(({ url }) => url).filter((url) => !this.#asModel || url === this.#media.modelView);
  }

  get #offeredSecond() {
    return this.#offered.filter((url) => url !== this.shown[0]);
  }

  /** Those that are shown, from left to right. */
  get #views() {
    return [this.mainView, ...[...this.#further.values()].map(({ view }) => view)]
      .filter(({ frame }) => !frame.hidden)
      .sort((one, other) => Number(one.frame.style.order) - Number(other.frame.style.order));
  }

  /** @param {string} url Choosing the second view swaps the two. */
  #chooseFirst(url) {
    const [first, second] = this.shown;
    this.choose([url, url === second ? first : second]);
  }

  #toggleZoom() {
    const zoomed = this.#views.some((view) => view.zoom.scale > 1);
    for (const { zoom } of this.#views) zoomed ? zoom.reset() : zoom.zoom(BUTTON_ZOOM);
  }

  #focusNextView() {
    const frames = this.#views.map(({ frame }) => frame);
    after(frames, document.activeElement)?.focus();
  }

  #show() {
    const { tracks, unplayable } = this.#media;
    const [[main, ...others], shown] = [tracks, this.shown];
    const used = others.filter(({ url, heard }) => shown.includes(url) || (heard && !this.#asModel));
    this.#closeAllBut(used);
    const further = used.map((track) => this.#load(track));
    for (const [index, track] of [main, ...used].entries()) {
      const view = index ? further[index - 1].view : this.mainView;
      view.frame.hidden = !shown.includes(track?.url);
      view.frame.style.order = String(shown.indexOf(track?.url));
      if (track) view.describe(track);
    }
    this.playback.setTracks(
      main,
      further.map(({ follower }) => follower),
    );
    Object.assign(this.parts.problem, { hidden: !unplayable, textContent: unplayable });
    this.element.classList.toggle("unplayable", !main);
    this.element.classList.toggle("two-views", shown.length > 1);
    this.element.dispatchEvent(new Event("views", { bubbles: true }));
    this.element.classList.toggle("pictured", shown.length > 0);
    this.#showChoices();
    this.showZoom();
  }

  /** @param {Track} track */
  #load(track) {
    let loaded = this.#further.get(JSON.stringify(track));
    if (!loaded) {
      const frame = document.importNode(this.parts.viewTemplate.content.firstElementChild, true);
      const view = new View(this.parts.views.appendChild(frame), this);
      loaded = { view, follower: new Follower(view.video, track) };
      this.#further.set(JSON.stringify(track), loaded);
    }
    return loaded;
  }

  /** @param {Track[]} used */
  #closeAllBut(used) {
    for (const [key, { view, follower }] of this.#further) {
      if (used.some((track) => JSON.stringify(track) === key)) continue;
      follower.close();
      view.remove();
      this.#further.delete(key);
    }
  }

  #showChoices() {
    const { choices, firstView, secondView, modelView } = this.parts;
    const [cameras, [first, second]] = [this.#cameras, this.shown];
    /** @type {(tracks: Track[], chosen: string) => HTMLOptionElement[]} */
    const options = (tracks, chosen) => tracks.map(({ name, url }) => new Option(name, url, false, url === chosen));
    const others = cameras.filter(({ url }) => url !== first);
    firstView.replaceChildren(...options(cameras, first));
    secondView.replaceChildren(new Option("No second view", ""), ...options(others, second));
    choices.hidden = cameras.length < 2;
    firstView.hidden = secondView.hidden = this.#asModel;
    modelView.textContent = cameras.find(({ url }) => url === this.#media.modelView)?.name ?? "no picture";
  }
}

/**
 * The item after `present`, going round, or the first if it is not among them.
 * @template T
 * @param {T[]} items
 * @param {unknown} present
 */
function after(items, present) {
  return items[(items.indexOf(/** @type {T} */ (present)) + 1) % items.length];
}
