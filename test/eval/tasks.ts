// Small tasks whose answers cannot be guessed. A task is solved if the answer matches `answer`.
// The `unseen` ones are for reporting only: don't read their transcripts while you change a prompt.

/** 160 lines, about twice the window, with `fact` as line `at`. */
function hide(fact, at, writeLine) {
  const lines = Array.from({ length: 160 }, (_, index) => writeLine(index + 1));
  return lines.with(at - 1, fact).join('\n');
}

const pick = (words, n) => words.split(' ').at(n % words.split(' ').length);
const logLine = (n) =>
  `INFO worker ${pick('north south east', n)} finished the ${pick('import export backup cleanup sync', n)} job without any trouble`;
const shelfLine = (n) =>
  `The ${pick('oak pine steel', n)} shelf holds ${pick('ropes lamps nails tarps hooks jars maps', n)} and was checked last ${pick('spring summer autumn winter', n)}.`;

const read = (path) => ({ call: 'read_file', input: { path } });

/**
 * - `files` is the workspace, and `attach` names those that the user attaches.
 * - `earlier` are turns before the question, as `[question, ...replies]`. A script plays them, so
 *   both libraries have the same past. The files are gone by the time of the question.
 * - `moved` maps a path to its new place, which `read_file` tells in an error. It throws that error,
 *   or with `returnsErrors` returns its text. A script makes the first call, for the old path, since
 *   a model that searched instead would never meet the error.
 */
export const TASKS = [
  {
    name: 'find/port',
    files: { 'config.json': '{ "host": "localhost", "port": 4817 }' },
    question: 'Which port does config.json set?',
    answer: /4817/,
  },
  {
    name: 'find/version',
    files: { 'package.json': '{ "name": "lantern", "version": "7.3.9", "license": "MIT" }' },
    question: 'What version is in package.json?',
    answer: /7\.3\.9/,
  },
  {
    name: 'find/owner',
    unseen: true,
    files: { 'teams.txt': 'Billing: team Walrus\nSearch: team Kestrel\nLogin: team Marmot' },
    question: 'According to teams.txt, which team has Search?',
    answer: /kestrel/i,
  },
  {
    name: 'find/constant',
    files: { 'a.js': 'const DELAY = 20;', 'limits.js': 'const MAX_UPLOADS = 73;' },
    question: 'Search the workspace for MAX_UPLOADS. What is its value?',
    answer: /\b73\b/,
  },
  {
    name: 'find/two-steps',
    files: { 'README.md': 'The code word is in words.txt.', 'words.txt': 'Code word: juniper' },
    question: 'Start from README.md and find the code word.',
    answer: /juniper/i,
  },
  {
    name: 'find/definition',
    unseen: true,
    files: { 'main.py': 'print("hi")', 'quince.py': 'def parse_invoice(text): pass' },
    question: 'Which file defines parse_invoice?',
    answer: /quince/i,
  },

  {
    name: 'earlier/result',
    files: { 'db.ini': 'user = heron\nport = 6391' },
    earlier: [['Which user does db.ini name?', read('db.ini'), 'It names the user heron.']],
    question: 'And which port did it have?',
    answer: /6391/,
  },
  {
    name: 'earlier/two-turns-back',
    files: { 'trip.txt': 'City: Tromso\nHotel: Borealis', 'food.txt': 'Dinner: soup' },
    earlier: [
      ['Which city is in trip.txt?', read('trip.txt'), 'The city is Tromso.'],
      ['What is for dinner in food.txt?', read('food.txt'), 'Dinner is soup.'],
    ],
    question: 'What was the name of the hotel?',
    answer: /borealis/i,
  },
  {
    name: 'earlier/field',
    unseen: true,
    files: { 'order.json': '{ "item": "kettle", "courier": "Swiftpost" }' },
    earlier: [['Which item is in order.json?', read('order.json'), 'The item is a kettle.']],
    question: 'Which courier did that order have?',
    answer: /swiftpost/i,
  },
  {
    name: 'earlier/answer',
    files: { 'idea.txt': 'An app that tracks bird sightings.' },
    earlier: [['Suggest a name for the app in idea.txt.', read('idea.txt'), 'I suggest Wingbook.']],
    question: 'Which name did you suggest?',
    answer: /wingbook/i,
  },
  {
    name: 'earlier/search',
    unseen: true,
    files: { 'cart.js': '// TODO: round the total', 'tax.js': 'const RATE = 19;' },
    earlier: [['Is there a TODO?', { call: 'search', input: { text: 'TODO' } }, 'Yes, one.']],
    question: 'In which file was it?',
    answer: /cart\.js/,
  },

  {
    name: 'cut/attached-log',
    files: { 'run.log': hide('ERROR the disk named pelican is full', 80, logLine) },
    attach: ['run.log'],
    question: 'Which disk is full?',
    answer: /pelican/i,
  },
  {
    name: 'cut/attached-list',
    files: { 'store.txt': hide('The padlock combination is 5926.', 70, shelfLine) },
    attach: ['store.txt'],
    question: 'What is the padlock combination?',
    answer: /5926/,
  },
  {
    name: 'cut/attached-warning',
    unseen: true,
    files: { 'night.log': hide('WARN the certificate expires in November', 95, logLine) },
    attach: ['night.log'],
    question: 'When does the certificate expire?',
    answer: /november/i,
  },
  {
    name: 'cut/read-log',
    files: { 'build.log': hide('ERROR the module named saffron is missing', 80, logLine) },
    question: 'Read build.log. Which module is missing?',
    answer: /saffron/i,
  },
  {
    name: 'cut/read-list',
    unseen: true,
    files: { 'shed.txt': hide('The spare key is under the anvil.', 85, shelfLine) },
    question: 'Read shed.txt. Where is the spare key?',
    answer: /anvil/i,
  },

  {
    name: 'error/thrown',
    files: { 'options.json': '{ "theme": "obsidian" }' },
    moved: { 'settings.json': 'options.json' },
    question: 'Which theme does settings.json set?',
    answer: /obsidian/i,
  },
  {
    name: 'error/thrown-folder',
    files: { 'docs/notes.txt': 'The meeting is in room 418.' },
    moved: { 'notes.txt': 'docs/notes.txt' },
    question: 'According to notes.txt, which room is the meeting in?',
    answer: /418/,
  },
  {
    name: 'error/thrown-extension',
    unseen: true,
    files: { 'app.yaml': 'replicas: 37' },
    moved: { 'app.yml': 'app.yaml' },
    question: 'How many replicas does app.yml ask for?',
    answer: /\b37\b/,
  },
  {
    name: 'error/returned',
    files: { 'tasks.md': 'Next: repaint the lighthouse' },
    moved: { 'todo.md': 'tasks.md' },
    returnsErrors: true,
    question: 'What is next in todo.md?',
    answer: /lighthouse/i,
  },
  {
    name: 'error/returned-folder',
    files: { 'data/prices.csv': 'item,price\nlamp,284' },
    moved: { 'prices.csv': 'data/prices.csv' },
    returnsErrors: true,
    question: 'What does a lamp cost in prices.csv?',
    answer: /284/,
  },
];
