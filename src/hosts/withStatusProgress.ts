import vscode = require('vscode');

/** Shows what the work reports in the status bar, from its first report until it ends. */
export async function withStatusProgress<T>(
  work: (report: (text: string) => void) => Promise<T>,
): Promise<T> {
  let finish = (): void => {};
  const finished = new Promise<void>((resolve) => (finish = resolve));
  let bar: Promise<vscode.Progress<{ message: string }>> | undefined;
  const report = (message: string): void => {
    bar ??= new Promise((resolve) => {
      const options = { location: vscode.ProgressLocation.Window };
      void vscode.window.withProgress(options, (progress) => (resolve(progress), finished));
    });
    // A click on the status bar shows it as a notification, in which a link could run a command.
    void bar.then((progress) => progress.report({ message: message.replaceAll('](', '] (') }));
  };
  try {
    return await work(report);
  } finally {
    finish();
  }
}
