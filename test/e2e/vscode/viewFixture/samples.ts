export const SAMPLE = `Birds are counted once for each **species**:

\`\`\`ts
export function count(seen: Sighting[]) {
  // A flock is one sighting.
  return Map.groupBy(seen, (one) => one.species);
}
\`\`\`

| Species | Habitat | Seen |
| --- | --- | ---: |
| Grey heron | Marsh | 12 |
| Kingfisher | River | 3 |

`;

/** What a model might write to run something, or to send something out. */
export const MARKUP = [
  '<script>document.title = "ran"</script>',
  '<img src=x onerror="document.title = `ran`"> <iframe src="command:birds.forbidden"></iframe>',
  '<a href="command:birds.forbidden">raw</a> <style>body { display: none }</style>',
  '[one](command:birds.forbidden) [two](COMMAND:birds.forbidden) <command:birds.forbidden>',
  '[three](javascript:document.title=`ran`) [four](vscode://test.view-fixture/forbidden)',
  '[five](data:text/html,hi) [six](file://host/share) [seven](&#99;ommand:birds.forbidden)',
  '![eight](command:birds.forbidden) ![pixel](https://example.com/pixel.png?secret)',
  '```"><img src=x onerror="document.title = `ran`">\n</code></pre><script>1</script>\n```'.replaceAll(
    '`ran`',
    "'ran'",
  ),
  '```html\n</code><img src=x onerror="document.title = `ran`">\n```',
  'The end.',
].join('\n\n');

export const DUPLICATES = `Two sightings were entered twice:

| Species | Day | Copies |
| --- | --- | ---: |
| Grey heron | 3 May | 2 |
| Kingfisher | 9 May | 2 |

I will keep the first of each.`;

/** Code for the extension's own action, and in its own language. */
export const CODE = '```sql\nSELECT 1\n```\n\n```birdsong\nsing "tweet" 3 # at dawn\n```';

/** Text that plain markdown would garble. */
export const AWKWARD = [
  'הרץ את npm test ואז שמור.',
  String.raw`\(\pi r^2\) and $a*b*c$ cost $5 and $6 in E:\work\_build\out.txt`,
  '**注意：**保存して',
  '| Cell |\n| --- |\n| one<br>two <b>three</b> |',
].join('\n\n');
