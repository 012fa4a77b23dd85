// What each listing was at the previous save.

import type { Listing } from '../protocol.ts';

export type Snapshot = Pick<Listing, 'text' | 'compiler' | 'target'>;

/** When a listing was asked for: after how many saves, and whether there were edits since. */
export interface Moment {
  saves: number;
  edited: boolean;
}

/** A large module's text is megabytes. */
const CAPACITY = 32;

export class History {
  private readonly records = new Map<string, { previous?: Snapshot; saved?: Snapshot; saves: number }>();

  /** Notes a listing of `subject`, and gives the one to compare it with. */
  record(subject: string, { text, compiler, target }: Snapshot, moment: Moment): Snapshot | undefined {
    const record = this.records.get(subject) ?? { saves: moment.saves };
    if (moment.edited || moment.saves !== record.saves) record.previous = record.saved;
    if (!moment.edited) Object.assign(record, { saved: { text, compiler, target }, saves: moment.saves });
    this.records.delete(subject);
    this.records.set(subject, record);
    for (const oldest of [...this.records.keys()].slice(0, -CAPACITY)) this.records.delete(oldest);
    return record.previous;
  }
}
