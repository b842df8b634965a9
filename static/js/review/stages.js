// What the page calls each stage. A published benchmark's own groups have only their names.

const options = document.querySelectorAll("#filters [name=stage] option");
const titles = new Map([...options].map((option) => [option.getAttribute("value"), option.textContent]));
const meanings = new Map([...options].map((option) => [option.getAttribute("value"), option.getAttribute("title")]));

/** @param {string | undefined} stage */
export const stageTitle = (stage) => stage && (titles.get(stage) ?? stage);

/** @param {string} stage */
export const stageMeaning = (stage) => meanings.get(stage) ?? "";
