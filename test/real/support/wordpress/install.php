<?php
// Installs WordPress in an empty database. The arguments are its folder, and the administrator's name and password.
[, $program, $admin_name, $admin_password] = $argv;
define('WP_INSTALLING', true);
require "$program/wp-load.php";
require ABSPATH . 'wp-admin/includes/upgrade.php';

wp_install('Garden notes', $admin_name, "$admin_name@example.com", false, '', $admin_password);
// Otherwise the first admin page finds this out by a series of test requests.
update_option('can_compress_scripts', 0);
