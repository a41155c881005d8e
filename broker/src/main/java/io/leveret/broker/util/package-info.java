/** Small tools that know nothing of messaging. */
@NullMarked
package io.leveret.broker.util;

import org.jspecify.annotations.NullMarked;
