<?php
// Stands in for wp-config.php. The starter gives each instance its folder and address in the environment.
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . getenv('WORDPRESS_SOCKET'));
define('DB_CHARSET', 'utf8mb4');
$table_prefix = 'wp_';

define('WP_HOME', getenv('WORDPRESS_URL'));
define('WP_SITEURL', WP_HOME);
define('WP_CONTENT_DIR', getenv('WORDPRESS_CONTENT'));
define('WPMU_PLUGIN_DIR', __DIR__ . '/plugins');
define('WP_DEFAULT_THEME', 'twentytwentyone');

define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
define('DISALLOW_FILE_MODS', true);
// On a slow machine, the default of a minute would save a draft in the middle of a job.
define('AUTOSAVE_INTERVAL', 3600);

require_once ABSPATH . 'wp-settings.php';
