// The shapes that the studio's scripts share. They mirror those of the server's `StudioEdit`.

/**
 * A line has no `words` if no times were measured. Each is its offset, stop, start and end.
 * @typedef {{ id: string, text: string, speaker: string | null, start: number, end: number }} SeenLine
 * @typedef {SeenLine & { words: number[][] }} Line
 * @typedef {{ line: Line & { index: number }, offset: number }} PlacedPosition
 * @typedef {{ from: PlacedPosition, to: PlacedPosition }} TextRange
 * @typedef {{ line: Line, offset: number, stop: number, start: number, end: number }} Word
 */

/**
 * Every change says what its author saw, so that it can be merged with what others have done since.
 * @typedef {{ before: SeenLine[], after: Line[], previous?: SeenLine | null, next?: SeenLine | null }} Correction
 * @typedef {{ speaker: string | null, line_ids: string[], seen?: [string | null, number, number][] }} SpeakerChange
 * @typedef {{ start: number, end: number, quote: string, range: object | null }} Extent
 * @typedef {{ extent: Extent, labels: string[], note: string, deleted: boolean, reference: number[] }} SpanFields
 * @typedef {SpanFields & { id: string, version: string }} Span
 * @typedef {Partial<SpanFields> & { id: string, version?: string | null, seen?: Span, suggestion_id?: string }} SpanChange
 * @typedef {{ suggestion_id: string, dismissed: boolean }} Dismissal
 * @typedef {{ corrections?: Correction[], speakers?: SpeakerChange[], spans?: SpanChange[], dismissals?: Dismissal[] }} Edit
 */

/**
 * Two people changed the same thing. `mine` and `theirs` stand between the words `before` and `after`.
 * If it is `impossible`, what mine would change no longer exists. If it is `redundant`, they did just the same.
 * @typedef {{ mine: string, theirs: string, before?: string, after?: string }} Sides
 * @typedef {Sides & { impossible?: boolean, redundant?: boolean }} Clash
 * @typedef {"mine" | "theirs"} Side
 */

export {};
