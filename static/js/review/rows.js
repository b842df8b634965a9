import { fromTemplate } from "../ui.js";

/** Exactly `count` children. They are reused, so that none is swapped from under the focus or the pointer. */
export function rowsOf(list, templateId, count) {
  while (list.children.length < count) list.append(fromTemplate(templateId));
  while (list.children.length > count) list.lastElementChild.remove();
  return list.children;
}
