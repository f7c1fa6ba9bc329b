// The same host, for a program in a PTY. Loading the terminal's code before all else saves it half a megabyte.
import './pty-program.js';
import './main.js';
