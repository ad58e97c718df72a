/** A PDF of one empty page. It is all ASCII, as a PDF can be. */
export const PDF = Buffer.from(
  [
    '%PDF-1.4',
    '1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj',
    '2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj',
    '3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 99 99] >> endobj',
    'trailer << /Root 1 0 R >>',
    '%%EOF',
  ].join('\n'),
);

const PLOT = 'iVBORw0KGgoA'.repeat(54_000);
const code = (source, ...outputs) => ({
  cell_type: 'code',
  execution_count: 1,
  metadata: {},
  source,
  outputs,
});

/** A notebook with a plot of 640 KB in its first cell. */
export const NOTEBOOK = JSON.stringify(
  {
    cells: [
      code(['import plots\n', 'plots.show()'], {
        output_type: 'display_data',
        metadata: {},
        data: { 'image/png': PLOT, 'text/plain': ['<Figure>'] },
      }),
      {
        cell_type: 'markdown',
        metadata: {},
        source: '# Sales ![](data:image/png;base64,iVBORw0K)',
      },
      code('print(total)', { output_type: 'stream', name: 'stdout', text: ['41\n', '42\n'] }),
      code('1 / 0', {
        output_type: 'error',
        ename: 'ZeroDivisionError',
        evalue: 'division by zero',
        traceback: ['\x1b[0;31mline 1\x1b[0m'],
      }),
    ],
    metadata: { language_info: { name: 'python' } },
    nbformat: 4,
    nbformat_minor: 2,
  },
  undefined,
  1,
);

export const NOTEBOOK_TEXT = `[Cell 1: python]
import plots
plots.show()
[Output]
<Figure>
[Output left out: image/png]

[Cell 2: markdown]
# Sales ![](data:image/png;base64,[left out])

[Cell 3: python]
print(total)
[Output]
41
42

[Cell 4: python]
1 / 0
[Output]
ZeroDivisionError: division by zero
line 1
`;
