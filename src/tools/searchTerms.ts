/** The Porter stemmer. Its last release for CommonJS has no types. */
// eslint-disable-next-line @typescript-eslint/no-require-imports
const stem = require('stemmer') as (word: string) => string;

const STOP_WORDS = new Set(
  `a an the of to in on at by for from with into onto and or is are was were be am it its this that
  these those i me my we our you your some any as if so do does did can will what which who how when
  where there about up s tool tools use using want need please mcp api`.split(/\s+/),
);

/** The words of a text or a name, whether it is in `snake_case` or `camelCase`. */
export function splitWords(text: string): string[] {
  return (text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).flatMap((word) => {
    // These scripts have no spaces, so each character and each pair stands for a word.
    if (/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(word)) {
      return (word.match(/[a-z\d]+|./giu) ?? []).flatMap((one, i, all) =>
        i ? [all[i - 1] + one, one] : [one],
      );
    }
    const parts = word.split(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u);
    return parts.length > 1 ? [word, ...parts] : parts;
  });
}

/** A word without its English ending, so that `creates` finds `creating`. `null` for a stop word. */
export function toSearchTerm(word: string): string | null {
  const lower = word.toLowerCase();
  return STOP_WORDS.has(lower) ? null : stem(lower);
}

/** A need and a tool often name one thing differently. These are the everyday words of software. */
const SYNONYMS = `get read fetch retrieve view show see load open inspect
list show see all enumerate
search find look locate query grep filter
create make new add insert start open
add append insert attach
update edit change modify patch set replace rename
delete remove erase forget rid drop clear
write save store
send post publish
run execute evaluate invoke launch
close quit stop exit kill cancel
wait pause sleep
copy duplicate clone
upload attach
select choose pick
navigate go visit browse open
reply answer respond
directory folder dir
repository repo project
issue bug ticket
user person people member account everyone
image picture photo screenshot
url link website site web
relation relationship link connect association
request http call network
error log console
multiple several many batch
information info details metadata
database db table sql
record row entry item object
field property column attribute
tab page window
click press tap
email mail
configuration config settings
documentation docs
dialog popup alert`
  .split('\n')
  .map((line) => line.split(' ').map((word) => ({ word, term: toSearchTerm(word) })));

/** Other words for what a word names. */
export function getSynonyms(word: string): string[] {
  const term = toSearchTerm(word);
  const groups = SYNONYMS.filter((group) => group.some((one) => one.term === term));
  return [...new Set(groups.flat().flatMap((one) => (one.term === term ? [] : one.word)))];
}

const ABBREVIATIONS: Record<string, string> = {
  pr: 'pull request',
  mr: 'merge request',
  js: 'javascript',
};

/** A query, with what its abbreviations stand for. */
export const expandAbbreviations = (query: string): string =>
  query.replace(
    /\b(pr|mr|js)s?\b/gi,
    (all, short: string) => `${all} ${ABBREVIATIONS[short.toLowerCase()]}`,
  );
