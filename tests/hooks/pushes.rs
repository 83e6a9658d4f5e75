//! Pushes, judged on the client and on the server.
