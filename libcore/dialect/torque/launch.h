/* What a TORQUE job finds when it runs, beyond what any PBS job does. */
#ifndef TICKQ_DIALECT_TORQUE_LAUNCH_H
#define TICKQ_DIALECT_TORQUE_LAUNCH_H

#include "libcore/dialect/view.h"

/* The trait that holds the seconds of -K. */
#define TORQUE_KILL_DELAY "user_kill_delay"

dialect_launch_fn torque_prepare_launch;

#endif
