/*! Bundles preact (MIT, © Jason Miller), markdown-it with linkify-it, mdurl, uc.micro and punycode.js
 * (MIT, © Vitaly Puzrin, Alex Kocharin, Mathias Bynens), markdown-it-cjk-friendly (MIT, © Tatsunori
 * Uchino), get-east-asian-width (MIT, © Sindre Sorhus), entities (BSD-2-Clause, © Felix Böhm),
 * highlight.js (BSD-3-Clause, © Ivan Sagalaev) and Codicons (CC BY 4.0, © Microsoft Corporation). */
import '@vscode/codicons/dist/codicon.css';
import './page.css';
import { render } from 'preact';
import { focusInput } from './controls';
import { loadGrammars } from './markdown/grammars';
import { Page } from './Page';

// When VS Code focuses the view, the user wants to type, and may be typing already. So the focus
// never comes back to a button that answers an approval, where a space would press it.
addEventListener('blur', () => document.querySelector<HTMLElement>('.choices :focus')?.blur());
addEventListener('focus', () => document.activeElement === document.body && focusInput());

// By the second click of a double click, Send has become Stop, and Allow may be another call's.
addEventListener(
  'click',
  (event) =>
    event.detail > 1 && (event.target as Element).closest('button') && event.stopPropagation(),
  { capture: true },
);

void loadGrammars().finally(() => render(<Page />, document.querySelector('main')!));
