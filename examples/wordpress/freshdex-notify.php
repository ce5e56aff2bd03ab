<?php
/**
 * Plugin Name: Freshdex notifications
 * Description: Tells Freshdex when a post or page is published, edited, moved, withdrawn or deleted.
 *
 * Copy this file to wp-content/mu-plugins/, and add to wp-config.php:
 *
 *     define('FRESHDEX_URL', 'https://search.example.com');
 *     define('FRESHDEX_NOTIFY_KEY', 'notify-...');   // from "freshdex key notify"
 *
 * Needs WordPress 5.7 or later.
 */

if (!defined('ABSPATH') || !defined('FRESHDEX_URL') || !defined('FRESHDEX_NOTIFY_KEY')) {
    return;
}

final class Freshdex_Notify
{
    /** The URLs that this request has touched, as keys. */
    private static $urls = [];

    public static function note($post_id)
    {
        if (!is_post_publicly_viewable($post_id)) {
            return;
        }
        self::$urls[get_permalink($post_id)] = true;
        // It lists the latest posts, with their text.
        self::$urls[home_url('/')] = true;
    }

    /** Runs when the saving is over, so Freshdex fetches the finished page and a failure cannot undo anything. */
    public static function send()
    {
        if (!self::$urls) {
            return;
        }
        // Under PHP-FPM the editor has the answer from here on. Elsewhere the timeout bounds the wait.
        $detached = function_exists('fastcgi_finish_request');
        if ($detached) {
            fastcgi_finish_request();
        }
        foreach (array_chunk(array_keys(self::$urls), 2000) as $urls) {
            $answer = wp_remote_post(rtrim(FRESHDEX_URL, '/') . '/api/notify', [
                'headers' => ['Authorization' => 'Bearer ' . FRESHDEX_NOTIFY_KEY, 'Content-Type' => 'application/json'],
                'body' => wp_json_encode(['urls' => $urls]),
                'timeout' => $detached ? 10 : 1,
                'redirection' => 0,
            ]);
            $status = wp_remote_retrieve_response_code($answer);
            if ($status !== 202) {
                $cause = is_wp_error($answer) ? $answer->get_error_message() : "HTTP $status";
                error_log("Freshdex was not notified: $cause");
                return;
            }
        }
    }
}

// The first three come before the change, and give the old address. Trashing renames a post before it updates it.
foreach (['pre_post_update', 'wp_trash_post', 'before_delete_post', 'wp_after_insert_post'] as $freshdex_hook) {
    add_action($freshdex_hook, ['Freshdex_Notify', 'note']);
}
add_action('shutdown', ['Freshdex_Notify', 'send'], PHP_INT_MAX);
