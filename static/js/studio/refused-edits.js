// @ts-nocheck
import { formatCount, fromTemplate, setChildren } from "../ui.js";
import { merge } from "./merge.js";

const MAX_CLASHES_SHOWN = 20;

/** Shows what clashes in each edit that the server refused, until its author has chosen. */
export function showRefusedEdits(element, sync, history) {
  const { contents, outbox } = sync;
  let notices = new Map(); // by what they say, so that none is swapped from under the pointer

  function notice(entry, clashes) {
    const item = fromTemplate("conflict");
    const [heading, keepMine, keepTheirs] = ["strong", ".keep-mine", ".keep-theirs"].map((each) =>
      item.querySelector(each),
    );
    heading.textContent = clashes.length ? entry.refusal : `Could not save ${entry.says}. ${entry.refusal}`;
    item.querySelector(".clashes").append(...clashes.slice(0, MAX_CLASHES_SHOWN).map(comparison));
    if (clashes.length > MAX_CLASHES_SHOWN) {
      item.querySelector(".clashes").append(`and ${formatCount(clashes.length - MAX_CLASHES_SHOWN, "other")}`);
    }
    item.querySelector("small").hidden = !clashes.length;
    if (!clashes.length) [keepMine.textContent, keepTheirs.textContent] = ["Try again", "Discard"];
    keepMine.hidden = clashes.length > 0 && clashes.every(({ impossible }) => impossible);
    keepMine.addEventListener("click", (event) => resolve(event, entry, "mine"));
    keepTheirs.addEventListener("click", (event) => resolve(event, entry, clashes.length ? "theirs" : undefined));
    return item;
  }

  /** A double click must not also decide the notice that takes this one's place. */
  function resolve({ detail: clicks }, entry, preferred) {
    if (clicks > 1) return;
    const { layer: _, ...body } = entry.body;
    const { edit } = merge(contents, body, preferred);
    const changes = [edit.corrections, edit.speakers, edit.spans, edit.rulings ?? [], edit.dismissals ?? []].flat();
    if (preferred && changes.length && !history.do(edit, entry.says)) return;
    history.forget(entry.id);
    sync.discard(entry.id);
  }

  function show() {
    const current = outbox.refused.map((entry) => {
      const { clashes } = merge(contents, entry.body);
      const key = JSON.stringify([entry.id, clashes]);
      return [key, notices.get(key) ?? notice(entry, clashes)];
    });
    notices = new Map(current);
    setChildren(element, [...notices.values()]);
  }

  sync.addEventListener("synced", show);
}

function comparison({ before = "", after = "", ...sides }) {
  const list = fromTemplate("clash");
  for (const side of ["mine", "theirs"]) {
    const mark = Object.assign(document.createElement("mark"), { textContent: sides[side] || "(deleted)" });
    list.querySelector(`.${side}`).append(`${before} `, mark, ` ${after}`);
  }
  return list;
}
