// A script of its own, so that the server gathers the contents while the other modules load.

import { get } from "../api.js";

export const stored = get(`${location.pathname}/contents`);
