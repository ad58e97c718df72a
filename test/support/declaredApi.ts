import { readFileSync } from 'node:fs';
import ts from 'typescript';

/** The values that VS Code's types declare, by path, but for those that may be `undefined`. */
export function declaredApi() {
  const file = require.resolve('@types/vscode/index.d.ts');
  const [root] = ts.createSourceFile(file, readFileSync(file, 'utf8'), 99, true).statements;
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
  visit(root, '');
  return [...paths];
}
