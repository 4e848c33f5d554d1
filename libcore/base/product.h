/* What this build is, and where its programs are. */
#ifndef TICKQ_BASE_PRODUCT_H
#define TICKQ_BASE_PRODUCT_H

#include "libcore/base/arena.h"

/* A machine has one shared instance, whatever the prefix; tickq-admin(7) lists its files. */
#define SITE_ACCOUNT "tickq"
#define SITE_SETTINGS "/etc/tickq"
#define SITE_CONFIG SITE_SETTINGS "/tickq.conf"
#define SITE_HEAD_FILE SITE_SETTINGS "/head"
#define SITE_KNOWN_HOSTS SITE_SETTINGS "/known_hosts"
#define SITE_HOME "/var/lib/tickq"
#define SITE_SPOOL SITE_HOME "/spool"
#define SITE_KEY SITE_HOME "/.ssh/id_ed25519"
#define SITE_NODE_STATE SITE_HOME "/node"
#define SITE_LOGS "/var/log/tickq"

#define GATE_PROGRAM "tickq-gate"
#define SITE_AGENT_PROGRAM "tickq-site-agent"
#define SHEPHERD_PROGRAM "tickq-shepherd"

extern const char product_version[];

/* As configured. */
extern const char product_command_folder[], product_helper_folder[], product_unit_folder[];

/*
 * The path of a command, or of a helper that users do not call. Programs are sought relative to
 * the running one first, so that a build tree and a moved installation both work.
 */
const char *product_command(struct arena *arena, const char *name);
const char *product_helper(struct arena *arena, const char *name);

#endif
