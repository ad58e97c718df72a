// The view's identity: its title, icon, welcome and buttons.
import vscode = require('vscode');
import { toBase64 } from '../util/bytes';
import { getErrorMessage } from '../util/errors';
import { warnOnce } from '../util/warnings';
import { toMarkdownBlock, type Actions, type Markdown } from './actions';
import { describeCodeAction, listCodeActions } from './codeActions';
import type { ChatViewOptions } from './options';
import { formatQuestion, readManifest, type Participant } from './participant';
import type { Setup } from './protocol';
import { translateStrings } from './strings';

export function readWelcome({ welcome }: ChatViewOptions): Markdown | undefined {
  const markdown = welcome?.markdown;
  return typeof markdown === 'string' ? { value: markdown } : markdown;
}

export async function describeSetup(
  context: vscode.ExtensionContext,
  options: ChatViewOptions,
  { fullName, name, description, commands = [] }: Participant,
  actions: Actions,
): Promise<Setup> {
  const manifest = readManifest(context);
  const title = options.title ?? fullName ?? manifest?.displayName ?? name ?? vscode.l10n.t('Chat');
  const welcome = readWelcome(options);
  const ownIcon = manifest?.icon && vscode.Uri.joinPath(context.extensionUri, manifest.icon);
  return {
    title,
    icon: await readIcon(options.icon ?? (ownIcon || undefined)),
    welcome: welcome && toMarkdownBlock(welcome),
    description,
    starters: options.welcome?.starters?.map((followup) => ({
      label: followup.label || formatQuestion(followup).trim(),
      icon: 'sparkle',
      action: actions.offer({ followup }),
    })),
    commands,
    codeActions: listCodeActions(options.codeActions).map(describeCodeAction),
    strings: translateStrings(title, commands.length > 0, options.placeholder),
  };
}

/** The page loads nothing from anywhere, so an image goes to it as data. */
async function readIcon(icon: ChatViewOptions['icon']): Promise<Setup['icon']> {
  if (!icon) return undefined;
  if ('id' in icon) return { codicon: icon.id };
  try {
    const uri = 'light' in icon ? icon[isLightTheme() ? 'light' : 'dark'] : icon;
    // A browser tells the other formats apart by itself.
    const type = /\.svg$/i.test(uri.path) ? 'image/svg+xml' : 'image/png';
    return { image: `data:${type};base64,${toBase64(await vscode.workspace.fs.readFile(uri))}` };
  } catch (error) {
    warnOnce(`registerChatView: the icon cannot be read. ${getErrorMessage(error)}`);
    return undefined;
  }
}

const isLightTheme = (): boolean =>
  [vscode.ColorThemeKind.Light, vscode.ColorThemeKind.HighContrastLight].includes(
    vscode.window.activeColorTheme.kind,
  );
