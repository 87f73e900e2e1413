<?php
// Keeps WordPress, and the pages that it serves, from asking any other host for anything.

// Requests to itself are refused too: PHP's own server answers one at a time, and would wait for ever.
add_filter('pre_http_request', fn() => new WP_Error('offline', 'This site makes no requests.'));
add_filter('pre_wp_mail', '__return_true');
add_filter('pre_option_show_avatars', '__return_zero');
add_filter('should_load_remote_block_patterns', '__return_false');

foreach (['core', 'plugins', 'themes'] as $kind) {
    remove_action('admin_init', "_maybe_update_$kind");
}
remove_action('enqueue_block_editor_assets', 'wp_enqueue_editor_block_directory_assets');

// Emoji that the browser cannot draw would be fetched as pictures.
remove_action('wp_head', 'print_emoji_detection_script', 7);
add_action('admin_init', fn() => remove_action('admin_print_scripts', 'print_emoji_detection_script'));
add_filter('wp_resource_hints', '__return_empty_array');

// The dashboard's news comes from outside.
add_action('wp_dashboard_setup', fn() => remove_meta_box('dashboard_primary', 'dashboard', 'side'));

// The editor's guide and its previews of blocks name pictures on other hosts, which no setting turns off.
if (PHP_SAPI !== 'cli') {
    header("Content-Security-Policy: default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:");
}
