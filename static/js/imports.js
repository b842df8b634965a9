import { setUpImportForm } from "./import-form.js";
import { byId, onFileDrop } from "./ui.js";

onFileDrop(setUpImportForm(/** @type {HTMLFormElement} */ (byId("import"))));
