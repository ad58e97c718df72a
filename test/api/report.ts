// `npm run api` compares the public API with test/api/reports, and `npm run api -- --write` updates them.
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json';
import { ROOT } from '../support/bundle';

const REPORTS = join(__dirname, 'reports');
const write = process.argv.includes('--write');
const paths = Object.entries(manifest.exports)
  .map(([path, target]) => [path, target.default ?? target])
  .filter(([, file]) => file.endsWith('.js'));
const nameOf = (file) => file.replace(/^\.\/dist\/src\/|(\/index)?\.js$/g, '').replace('/', '-');

function reportHolds(file) {
  const config = ExtractorConfig.prepare({
    packageJsonFullPath: join(ROOT, 'package.json'),
    configObjectFullPath: undefined,
    configObject: {
      projectFolder: ROOT,
      mainEntryPointFilePath: join(ROOT, file.replace(/\.js$/, '.d.ts')),
      newlineKind: 'lf',
      compiler: {
        overrideTsconfig: {
          compilerOptions: { target: 'es2022', module: 'node16', skipLibCheck: true },
          files: [file.replace(/\.js$/, '.d.ts')],
        },
      },
      apiReport: {
        enabled: true,
        reportFileName: nameOf(file),
        reportFolder: REPORTS,
        reportTempFolder: join(ROOT, '.cache/api'),
        // A type that an export mentions is public too, also if it has no public name.
        includeForgottenExports: true,
      },
      messages: { extractorMessageReporting: { default: { logLevel: 'none' } } },
    },
  });
  return Extractor.invoke(config, { localBuild: write, printApiReportDiff: !write }).succeeded;
}

function pathsHold() {
  const file = join(REPORTS, 'paths.txt');
  const text = paths.map(([path, target]) => `${path} ${nameOf(target)}\n`).join('');
  if (write) writeFileSync(file, text);
  return readFileSync(file, 'utf8') === text;
}

mkdirSync(REPORTS, { recursive: true });
const results = [pathsHold(), ...[...new Set(paths.map(([, file]) => file))].map(reportHolds)];
if (results.includes(false)) {
  console.error(
    'The public API differs from test/api/reports. If that is meant, run `npm run api -- --write` ' +
      'and commit the change.',
  );
  process.exitCode = 1;
}
