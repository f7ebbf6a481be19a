/** A branch of a radix tree. `next` is keyed by the first character of each further branch's text. */
interface Branch {
  text: string;
  isEnd: boolean;
  next?: Map<number, Branch>;
}

/** A longer string is looked for in pieces, which bounds the work at each place in a text. */
const LONGEST_PIECE = 1024;

/** Finds any of many strings, in a time that does not grow with their number. */
export class StringFinder {
  private readonly root: Branch = { text: '', isEnd: false };

  add(value: string): void {
    for (let end = LONGEST_PIECE; end < value.length; end += LONGEST_PIECE)
      this.insert(value.slice(end - LONGEST_PIECE, end));
    this.insert(value.slice(-LONGEST_PIECE));
  }

  /** Replaces each stretch of the text that they cover. */
  replace(text: string, replacement: string): string {
    let result = '';
    let covered = -1;
    for (let start = 0; start < text.length; start++) {
      const end = this.endOfLongestAt(text, start);
      if (end === start) continue;
      if (start > covered) result += text.slice(Math.max(covered, 0), start) + replacement;
      covered = Math.max(covered, end);
    }
    return result + text.slice(Math.max(covered, 0));
  }

  private endOfLongestAt(text: string, start: number): number {
    let [end, at] = [start, start];
    let branch = this.root.next?.get(text.charCodeAt(at));
    while (branch && text.startsWith(branch.text, at)) {
      at += branch.text.length;
      if (branch.isEnd) end = at;
      branch = branch.next?.get(text.charCodeAt(at));
    }
    return end;
  }

  private insert(value: string): void {
    let branch = this.root;
    for (let at = 0; at < value.length; at += branch.text.length) {
      const siblings = (branch.next ??= new Map<number, Branch>());
      const known = siblings.get(value.charCodeAt(at));
      branch = known ?? { text: value.slice(at), isEnd: false };
      if (!known) siblings.set(value.charCodeAt(at), branch);
      else if (!value.startsWith(known.text, at)) split(known, value, at);
    }
    branch.isEnd = true;
  }
}

/** Ends the branch where it and the value part. */
function split(branch: Branch, value: string, at: number): void {
  const { text, isEnd, next } = branch;
  let shared = 1;
  while (text[shared] === value[at + shared]) shared++;
  branch.text = text.slice(0, shared);
  branch.isEnd = false;
  branch.next = new Map([[text.charCodeAt(shared), { text: text.slice(shared), isEnd, next }]]);
}
