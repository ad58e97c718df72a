module.exports = require('@xstate/inspect');
