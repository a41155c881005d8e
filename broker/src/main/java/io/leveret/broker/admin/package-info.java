/**
 * Lists and changes vhosts, users and permissions, and keeps them in the journal. It runs on the
 * caller's thread, one change at a time; its futures complete on the journal's thread.
 */
@NullMarked
package io.leveret.broker.admin;

import org.jspecify.annotations.NullMarked;
