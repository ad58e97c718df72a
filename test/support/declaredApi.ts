import { readFileSync } from 'node:fs';
import ts from 'typescript';

function readDeclarations() {
  const file = require.resolve('@types/vscode/index.d.ts');
  return ts.createSourceFile(file, readFileSync(file, 'utf8'), 99, true).statements[0];
}

/** The values that VS Code's types declare, by path, but for those that may be `undefined`. */
export function declaredApi() {
  const paths = new Set();
  const visit = ({ body }, prefix) => {
    for (const statement of body.statements) {
      if (ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement)) continue;
      for (const { name, type } of statement.declarationList?.declarations ?? [statement]) {
        const optional = statement.declarationList && /\| undefined$/.test(type.getText());
        if (!optional) paths.add(prefix + name.text);
      }
      if (ts.isModuleDeclaration(statement)) visit(statement, `${statement.name.text}.`);
    }
  };
  visit(readDeclarations(), '');
  return [...paths];
}

/** The members of each enum that VS Code's types declare. */
export const declaredEnums = () =>
  Object.fromEntries(
    readDeclarations()
      .body.statements.filter(ts.isEnumDeclaration)
      .map(({ name, members }) => [
        name.text,
        Object.fromEntries(
          members.map((one, index) => [one.name.text, Number(one.initializer?.getText() ?? index)]),
        ),
      ]),
  );
