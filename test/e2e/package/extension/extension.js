const vscode = require('vscode');
const { sendChatParticipantRequest } = require('chat-turn-machine');

exports.activate = ({ subscriptions }) => {
  const handler = (request, context, stream, token) => {
    const options = { responseStreamOptions: { stream, responseText: true } };
    return sendChatParticipantRequest(request, context, options, token).result;
  };
  subscriptions.push(vscode.chat.createChatParticipant('test.parrot', handler));
};
