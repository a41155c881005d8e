/** Small tools that know nothing of messaging. They run on their callers' threads. */
@NullMarked
package io.leveret.broker.util;

import org.jspecify.annotations.NullMarked;
