// What the chosen files are to become. Nothing here touches the page.

/**
 * @typedef {object} Group Files that play one after another: a recording, or a track of one.
 * @property {File[]} files
 * @property {string[]} warnings
 * @property {string} [name] Set once it has been typed.
 * @property {number | null} [speakers]
 * @property {Group | Existing} [trackOf]
 *
 * @typedef {object} Existing A recording that the project has.
 * @property {string} id
 * @property {string} name
 * @property {boolean} ready
 * @property {number[]} sizes Of its files.
 * @property {string[]} tracks Their names.
 */

const MAX_NAME = 100;

/** @param {Group | Existing} each */
export function nameOf(each) {
  if ("id" in each) return each.name;
  return (each.name ?? each.files[0].name.replace(/(?<=.)\.[^.]+$/, "").slice(0, MAX_NAME)).trim();
}

/**
 * The recordings that `group` could be a track of. One that has tracks of its own cannot be one.
 * @param {Group} group
 * @param {Group[]} groups
 * @param {Existing[]} existing
 */
export function possibleRecordings(group, groups, existing) {
  if (groups.some((each) => each.trackOf === group)) return [];
  const others = groups.filter((each) => each !== group && !each.trackOf);
  return [...others, ...existing.filter((each) => each.ready)];
}

/**
 * The one video that a sound file came with.
 * @param {Group} group
 * @param {Group[]} groups
 */
export function suggestedRecording(group, groups) {
  const isSound = (/** @type {Group} */ each) => each.files.every((file) => file.type.startsWith("audio/"));
  const videos = groups.filter((each) => !each.trackOf && !isSound(each));
  return isSound(group) && !group.trackOf && videos.length === 1 ? videos[0] : undefined;
}

/**
 * What the project already has under this name. `taken` says that it needs another.
 * @param {Group} group
 * @param {Group[]} groups
 * @param {Existing[]} existing
 * @returns {{ text: string, taken?: boolean }}
 */
export function nameNote(group, groups, existing) {
  const [name, { trackOf }] = [nameOf(group), group];
  const taken = (/** @type {string} */ text) => ({ text: `${text} Give this one another name.`, taken: true });
  const earlier = groups.slice(0, groups.indexOf(group));
  if (earlier.some((each) => each.trackOf === trackOf && nameOf(each) === name))
    return taken(`One above is called “${name}” too.`);
  if (trackOf) {
    const clashes = "id" in trackOf && trackOf.tracks.includes(name);
    return clashes ? taken(`${trackOf.name} already has a track called “${name}”.`) : { text: "" };
  }
  const sizes = existing.find((each) => each.name === name)?.sizes;
  if (!sizes) return { text: "" };
  if (!sizes.length) return { text: `This joins the recording “${name}”, which has no media yet.` };
  if (String(sizes) !== String(group.files.map((file) => file.size)))
    return taken(`There is already a recording called “${name}”.`);
  return { text: `“${name}” seems to have these files already. Any that it has lost are put back.` };
}

/**
 * One upload for each new recording with its tracks, and one for each track of an existing recording.
 * @param {Group[]} groups
 */
export function uploadsOf(groups) {
  const describe = (/** @type {Group} */ group) => ({ name: nameOf(group), files: group.files });
  return groups.flatMap((group) => {
    if (group.trackOf) return "id" in group.trackOf ? [{ ...describe(group), track_of: group.trackOf.id }] : [];
    const tracks = groups.filter((each) => each.trackOf === group).map(describe);
    return /** @type {object[]} */ ([{ ...describe(group), speakers: group.speakers, tracks }]);
  });
}
