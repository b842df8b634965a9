import { setUpGuidelines } from "./guidelines.js";
import { bindKeys, byId } from "./ui.js";

const open = setUpGuidelines(/** @type {HTMLDialogElement} */ (byId("guidelines")));
bindKeys({ 0: () => open() });
